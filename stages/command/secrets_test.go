package command

import (
	"bytes"
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"
)

const token = "hf_it's/a b+c$0123456789"

func TestASecretIsMaskedHoweverItIsSpelledOrSplit(t *testing.T) {
	t.Setenv("TOKEN", token)
	for printed, want := range map[string]string{
		"a " + token + " hf_":                         "a *** hf_",
		`+ test 'hf_it'\''s/a b+c$0123456789'`:        "+ test '***'",
		"?t=hf_it%27s%2Fa+b%2Bc%240123456789&":        "?t=***&",
		"/hf_it%27s/a%20b%2Bc%240123456789/":          "/***/",
		"\x1b[31m" + token[:3] + "\x1b[m" + token[3:]: "***",
	} {
		for size := 1; size <= len(printed); size++ {
			var got strings.Builder
			masker := secretsNamed([]string{"TOKEN"}).masker(&got)
			for piece := range slices.Chunk([]byte(printed), size) {
				masker.Write(piece)
			}
			masker.flush()
			if got.String() != want {
				t.Errorf("in pieces of %d: got %q, want %q", size, got.String(), want)
			}
		}
	}
}

func TestASecretIsFoundInBase64ThatIsWrapped(t *testing.T) {
	value := strings.Repeat(token, 3)
	t.Setenv("TOKEN", value)
	secrets := secretsNamed([]string{"TOKEN"})
	for before := range 60 {
		encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", before) + value))
		var printed, got bytes.Buffer
		for line := range slices.Chunk([]byte(encoded), 76) {
			printed.WriteString(string(line) + "\r\n")
		}
		masker := secrets.masker(&got)
		for piece := range slices.Chunk(printed.Bytes(), 1+before) {
			masker.Write(piece)
		}
		masker.flush()
		// Up to two bytes at each end share their characters with what is not secret.
		shown := len(strings.NewReplacer("\r\n", "", mask, "").Replace(got.String()))
		if shown > (before+2)/3*4+4 || secrets.in(printed.Bytes()) != "TOKEN" {
			t.Errorf("after %d bytes: it is not found in %q, which is masked as %q", before, &printed, &got)
		}
	}
}

func TestASecretIsFoundInWideCharacters(t *testing.T) {
	t.Setenv("TOKEN", "abcdef")
	for _, zeros := range []string{"\x00", "\x00\x00\x00"} {
		if secretsNamed([]string{"TOKEN"}).in([]byte(strings.Join(strings.Split("abcdef", ""), zeros))) == "" {
			t.Errorf("it is not found with %d bytes to a character", 1+len(zeros))
		}
	}
}

func TestNothingThatIsKeptHoldsASecret(t *testing.T) {
	t.Setenv("TOKEN", token)
	for ending, want := range map[string]string{"exit 3": "exit status 3", "": "holds the value of the secret TOKEN"} {
		// The first copy lies across the end of the first block that is searched.
		in := writing(`set -x; { head -c 65560 /dev/zero; echo "$TOKEN"; } > out.txt; : > clean
			mkdir locked; echo "$TOKEN" | tee locked/a "$XP_CHECKPOINT/b"; chmod 500 locked; ` + ending)
		in.Secrets = []string{"TOKEN"}
		_, w, err := execute(t, t.Context(), in)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(logOf(w), "0123456789") {
			t.Errorf("got the error %v and the log %q", err, logOf(w))
		}
		workspace, _ := w.Provisions().Workspace()
		for _, path := range []string{workspace.Folder + "/out.txt", workspace.Folder + "/locked/a", workspace.Checkpoint + "/b"} {
			if _, err := os.Stat(path); err == nil {
				t.Errorf("%s is kept", path)
			}
		}
		if _, err := os.Stat(workspace.Folder + "/clean"); err != nil {
			t.Error(err)
		}
	}
}

func TestAShortSecretDoesNotCostACheckpoint(t *testing.T) {
	t.Setenv("FLAG", "1")
	in := writing(`echo epoch 1 > "$XP_CHECKPOINT/state"; exit 3`)
	in.Secrets = []string{"FLAG"}
	_, w, failure := execute(t, t.Context(), in)
	workspace, _ := w.Provisions().Workspace()
	if _, err := os.Stat(workspace.Checkpoint + "/state"); err != nil || failure == nil {
		t.Errorf("the command gave %v, and its checkpoint %v", failure, err)
	}
}
