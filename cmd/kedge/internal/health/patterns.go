package health

import (
	"errors"
	"fmt"
	"slices"

	"kedge/cmd/kedge/internal/erase"
	"kedge/cmd/kedge/internal/mask"
	"kedge/config"
	"kedge/internal/text"
)

// patterns looks for what was stored before a pattern in capture.redact covered it.
func (d *Doctor) patterns() (string, func() error) {
	jobs, err := d.maskingJobs()
	if err != nil {
		return err.Error(), nil
	}
	var paths []string
	for _, job := range jobs {
		for _, change := range job.Plan() {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return "", nil
	}
	slices.Sort(paths)
	problem := fmt.Sprintf("what capture.redact covers is still stored in %s; masking it there cannot be undone",
		text.Count(len(slices.Compact(paths)), "file"))
	return problem, func() error {
		var problems []error
		for _, job := range jobs {
			_, err := job.Run(d.ctx)
			problems = append(problems, err)
		}
		return errors.Join(problems...)
	}
}

// maskingJobs applies the user's saved patterns to the whole vault. Those of a
// repository or of the environment have no say over other projects.
func (d *Doctor) maskingJobs() ([]erase.Job, error) {
	saved, err := config.Saved()
	if err != nil {
		return nil, err
	}
	local := slices.DeleteFunc(slices.Clone(d.Config.Capture.Redact), func(pattern string) bool {
		return slices.Contains(saved.Capture.Redact, pattern)
	})
	everywhere, savedErr := mask.Patterns(saved.Capture.Redact)
	here, localErr := mask.Patterns(local)
	jobs := []erase.Job{
		{Project: d.Project, Mask: everywhere, AllCaches: true},
		{Project: d.Project, Mask: here, ThisProject: true},
	}
	return slices.DeleteFunc(jobs, func(job erase.Job) bool { return job.Mask == nil }), errors.Join(savedErr, localErr)
}
