package gemini

import (
	"os"
	"path/filepath"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/disk"
)

// CompactionMarker implements host.Unannounced.
func (Host) CompactionMarker() string { return snapshotTag }

// RunningAgent implements host.Unannounced. The client writes each call to its
// agent's transcript before it runs, so the file that was written last tells.
func (Host) RunningAgent(p host.Payload) (agent string) {
	if p.Tool == "" || p.Tool == agentTool || !filepath.IsAbs(p.Transcript) {
		return ""
	}
	files := disk.Infos(filepath.Join(filepath.Dir(p.Transcript), p.Session))
	if len(files) == 0 {
		return ""
	}
	latest, err := os.Stat(p.Transcript)
	if err != nil {
		return ""
	}
	for _, file := range files {
		name, isLog := strings.CutSuffix(file.Name(), ".jsonl")
		if isLog && file.ModTime().After(latest.ModTime()) {
			latest = file
			agent = safeID(name)
		}
	}
	return agent
}
