package codex

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/text"
)

// The prefixes of the state's keys for a call.
const (
	// waitingKey is set until a direct call's output has been read.
	waitingKey = turnScope + "waiting "
	// filesKey counts the files of a direct call's patch.
	filesKey = turnScope + "files "
	// pollKey holds the process that a call waits for.
	pollKey = turnScope + "poll "
	// processKey holds the turn and the call that started a process, while it runs.
	processKey = "process "
)

// ending is how a call ended.
type ending struct {
	output string
	failed bool
	// process is set instead if the command still runs.
	process string
}

func (p *parser) call(id, tool string, input gjson.Result, dir string) {
	p.add(id, host.Part{Kind: host.Call, CallID: id, Tool: tool, Input: input}, dir)
}

func (p *parser) result(id string, end ending) {
	output := gjson.Result{Type: gjson.String, Str: end.output}
	p.add(id, host.Part{Kind: host.Result, CallID: id, Input: output, Failed: end.failed}, "")
}

// reported is the ending that an item or an event tells of.
func reported(item gjson.Result, output string) ending {
	status := item.Get("status").Str
	if status == "declined" {
		return ending{output: rejected, failed: true}
	}
	failed := status == "failed" || item.Get("exit_code").Int() != 0 || item.Get("success").Type == gjson.False
	return ending{output: output, failed: failed}
}

// folder reads a call's folder, which may be a file URL or relative to the turn's.
func (p *parser) folder(dir string) string {
	if address, err := url.Parse(dir); err == nil && address.Scheme == "file" {
		// A Windows path has a slash before its drive.
		if local := strings.TrimPrefix(address.Path, "/"); filepath.IsAbs(local) {
			return local
		}
		return address.Path
	}
	if dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(p.state[dirKey], dir)
}

func (p *parser) command(id string, item gjson.Result) {
	delete(p.state, processKey+item.Get("process_id").String())
	p.call(id, shellTool, item, p.folder(item.Get("cwd").Str))
	p.result(id, reported(item, item.Get("aggregated_output").Str))
}

func (p *parser) serverCall(id string, item gjson.Result) {
	p.call(id, serverPrefix+item.Get("server").Str+"__"+item.Get("tool").Str, item.Get("arguments"), "")
	end := reported(item, cmp.Or(textOf(item.Get("result")), item.Get("error.message").Str))
	end.failed = end.failed || item.Get("result.isError").Bool()
	p.result(id, end)
}

func (p *parser) fileChange(id string, item gjson.Result) {
	files := p.number(filesKey + id)
	if files == 0 {
		files = p.edits(id, sectionsOf(item.Get("changes")))
	}
	p.endEdits(id, files, reported(item, item.Get("stderr").Str))
}

// edits adds a call for each file of a patch, so that each is shown or excluded
// by itself. It returns their number.
func (p *parser) edits(id string, sections []string) int {
	for i, section := range sections {
		command := gjson.AppendJSONString(nil, located(section, p.state[dirKey]))
		p.call(editID(id, i), patchTool, gjson.Parse(`{"command":`+string(command)+`}`), "")
	}
	return len(sections)
}

// endEdits keeps only the first line of an error, since the rest quotes one of the files.
func (p *parser) endEdits(id string, files int, end ending) {
	end.output, _, _ = strings.Cut(end.output, "\n")
	for i := range files {
		p.result(editID(id, i), end)
	}
}

func editID(id string, file int) string { return id + "-" + strconv.Itoa(file) }

// directCall reads a call as the model made it.
func (p *parser) directCall(call gjson.Result) {
	id := call.Get("call_id").Str
	tool := call.Get("name").Str
	input := object(call.Get("arguments").Str)
	switch tool {
	case "exec", "wait", "wait_agent":
		// Each call that a script makes has an item of its own, and waiting says nothing.
		return
	case patchTool:
		patch := cmp.Or(call.Get("input").Str, input.Get("input").Str)
		p.count(filesKey+id, p.edits(id, sections(patch)))
		return
	case "write_stdin":
		p.state[pollKey+id] = input.Get("session_id").String()
		return
	case "exec_command", "shell", "shell_command":
		tool = shellTool
	}
	if server := call.Get("namespace").Str; strings.HasPrefix(server, serverPrefix) {
		tool = strings.TrimSuffix(server, "__") + "__" + tool
	}
	p.state[waitingKey+id] = "true"
	p.call(id, tool, input, p.folder(input.Get("workdir").Str))
}

// directOutput reads the answer that the model got to a call.
func (p *parser) directOutput(id, output string) {
	end := unframe(output)
	waiting := p.state[waitingKey+id] != ""
	switch {
	case waiting && end.process != "":
		p.state[processKey+end.process] = p.turn + " " + id
	case waiting:
		p.result(id, end)
	case p.state[pollKey+id] != "":
		p.endProcess(p.state[pollKey+id], end)
	case p.number(filesKey+id) > 0:
		p.endEdits(id, p.number(filesKey+id), end)
	case strings.HasPrefix(output, "Script failed"):
		p.scriptError(id, output)
	}
	for _, key := range []string{waitingKey, pollKey, filesKey} {
		delete(p.state, key+id)
	}
}

// endProcess gives a command that outlasted its call the ending that a later call saw.
func (p *parser) endProcess(process string, end ending) {
	turn, id, started := strings.Cut(p.state[processKey+process], " ")
	if !started || end.process != "" {
		return
	}
	delete(p.state, processKey+process)
	p.turn = turn
	p.result(id, end)
}

// scriptError adds a script's patch that did not apply, for which there is no item.
func (p *parser) scriptError(id, output string) {
	_, message, _ := strings.Cut(output, "Script error:\n")
	message, _, _ = strings.Cut(message, "\n")
	if strings.HasPrefix(message, patchFailure) {
		files := p.edits(id, []string{failedSection(message)})
		p.endEdits(id, files, ending{output: message, failed: true})
	}
}

// unframe takes a call's output out of the client's frame.
func unframe(output string) ending {
	if framed := object(output); framed.Get("metadata.exit_code").Exists() {
		return ending{output: framed.Get("output").Str, failed: framed.Get("metadata.exit_code").Int() != 0}
	}
	header, body, framed := strings.Cut(output, "\nOutput:")
	if !framed || !strings.Contains(header, "Wall time") {
		return unframed(output)
	}
	end := ending{output: strings.TrimPrefix(body, "\n")}
	for line := range strings.Lines(header) {
		last := strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:])
		switch {
		case text.HasAnyPrefix(line, "Process exited with code ", "Exit code: "):
			end.failed = last != "0"
		case strings.HasPrefix(line, "Process running with session ID "):
			end.process = last
		}
	}
	return end
}

// unframed reads an answer that is the client's own, and no command's.
func unframed(output string) ending {
	switch {
	case object(output).Exists():
		return ending{output: output}
	case strings.Contains(output, rejected):
		return ending{output: rejected, failed: true}
	case output == aborted || strings.Contains(output, "aborted by user"):
		return ending{output: aborted, failed: true}
	}
	cause, _, _ := strings.Cut(output, ":")
	return ending{output: output, failed: strings.Contains(cause, "failed")}
}
