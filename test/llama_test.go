//go:build unix

package test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/vault"
)

// noiseModel is a one-layer llama in GGUF with random weights, whose tokens are
// single bytes. It lets the real server run with no download.
func noiseModel() []byte {
	const width, hidden, alignment = 32, 64, 32
	const typeU32, typeI32, typeF32, typeString, typeArray = uint32(4), uint32(5), uint32(6), uint32(8), uint32(9)
	var head, weights bytes.Buffer
	put := func(values ...any) {
		for _, value := range values {
			if s, isText := value.(string); isText {
				head.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(s))), s...))
			} else {
				_ = binary.Write(&head, binary.LittleEndian, value)
			}
		}
	}
	tokens, kinds := []any{"<unk>", "<s>", "</s>", "▁"}, []int32{2, 3, 3, 1}
	for value := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", value)), append(kinds, 6)
	}
	count := uint64(len(tokens))
	tensors := map[string][]uint64{
		"token_embd": {width, count}, "output": {width, count}, "output_norm": {width}, "blk.0.attn_norm": {width}, "blk.0.ffn_norm": {width},
		"blk.0.attn_q": {width, width}, "blk.0.attn_k": {width, width}, "blk.0.attn_v": {width, width}, "blk.0.attn_output": {width, width},
		"blk.0.ffn_gate": {width, hidden}, "blk.0.ffn_up": {width, hidden}, "blk.0.ffn_down": {hidden, width},
	}
	sizes := map[string]uint32{"context_length": 32768, "embedding_length": width, "feed_forward_length": hidden, "block_count": 1, "attention.head_count": 1}
	put([]byte("GGUF"), uint32(3), uint64(len(tensors)), uint64(len(sizes)+6))
	for name, size := range sizes {
		put("llama."+name, typeU32, size)
	}
	put("general.architecture", typeString, "llama", "tokenizer.ggml.model", typeString, "llama", "llama.attention.layer_norm_rms_epsilon", typeF32, float32(1e-5))
	put("tokenizer.ggml.scores", typeArray, typeF32, count, make([]float32, count), "tokenizer.ggml.token_type", typeArray, typeI32, count, kinds)
	put(append([]any{"tokenizer.ggml.tokens", typeArray, typeString, count}, tokens...)...)
	for name, shape := range tensors {
		put(name+".weight", uint32(len(shape)), shape, uint32(0), uint64(weights.Len()))
		random := rand.New(rand.NewPCG(uint64(len(name)), 5))
		for row := range int(append(shape, 1)[1]) {
			for column := range shape[0] {
				weight := float32(random.NormFloat64() / 50)
				// One constant dimension favours printable bytes, and quotes above all, so that strings end.
				switch character := row - 4; {
				case len(shape) == 1 || name == "token_embd" && column == 0:
					weight = 1
				case name == "output" && column == 0 && character == '"':
					weight = 0.1
				case name == "output" && column == 0 && row != 2 && (character <= ' ' || character > '~'):
					weight = -3
				}
				_ = binary.Write(&weights, binary.LittleEndian, weight)
			}
		}
	}
	head.Write(make([]byte, -head.Len()&(alignment-1)))
	return append(head.Bytes(), weights.Bytes()...)
}

func TestLlamaServersNonsenseIsNeverStored(t *testing.T) {
	b := newBox(t)
	program, model := need(t, "KEDGE_TEST_LLAMA"), filepath.Join(b.Home, "noise.gguf")
	b.Write(model, string(noiseModel()))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	b.Must(err)
	address := free.Addr().(*net.TCPAddr)
	b.Must(free.Close())
	llama := exec.Command(program, "-m", model, "--host", "127.0.0.1", "--port", fmt.Sprint(address.Port), "-c", "16384", "-np", "1", "--seed", "1", "--chat-template", "chatml")
	b.Must(llama.Start())
	t.Cleanup(func() {
		_ = llama.Process.Kill()
		_ = llama.Wait()
	})
	b.eventually("the server", func() bool {
		response, err := http.Get("http://" + address.String() + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	for key, value := range map[string]string{"provider": "openai", "base_url": "http://" + address.String() + "/v1", "model": "noise", "context_tokens": "16384"} {
		b.kedge("config", "set", "distiller."+key, value)
	}
	// A byte is a token here, so this overflows the real window and must be split.
	b.argued()
	for range 3 {
		b.fire(hooks.SessionEnd, b.Session().User(decision+", because "+reason+"."), nil)
	}
	o := b.try("distill")
	spend, handover := b.Vault.Spend(), b.Project().LastHandover("main")
	t.Log(o.out, o.err)
	if strings.HasPrefix(o.out, "Distilled 0 ") || spend.Tokens == 0 || len(spend.Quirks) > 0 {
		t.Errorf("the server did not answer in the schema: %+v", spend)
	}
	if len(b.list("--all")) > 0 || b.kedge("concept", "--json") != "[]\n" || handover != nil && handover.Origin == vault.ByModel {
		t.Errorf("nonsense was stored: %s %+v", b.kedge("export"), handover)
	}
}
