package command

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// minPart is the length from which a part of a secret is unlikely to turn up by chance.
const minPart = 12

// secret is one of a command's secrets that has a value.
type secret struct {
	name      string
	value     string
	spellings [][]byte
}

type secrets []secret

func secretsNamed(names []string) secrets {
	var found secrets
	for _, name := range names {
		// A token that was read from a file often ends in a newline, which programs trim.
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			found = append(found, secret{name, value, spellingsOf(value)})
		}
	}
	return found
}

// spellingsOf returns a value as programs commonly print it.
func spellingsOf(value string) [][]byte {
	inQuery := url.QueryEscape(value)
	inPath := strings.ReplaceAll(inQuery, "+", "%20")
	inJSON := jsonEscape(value)
	spellings := []string{
		value,
		strings.ReplaceAll(value, "'", `'\''`), // set -x
		backslashEscape(value, `\'`),           // set -x with a newline, and Python's repr
		backslashEscape(value, " !\"$&'()*,;<>?[\\]^`{|}"), // printf %q
		inJSON,
		strings.ReplaceAll(inJSON, "/", `\/`),
		inQuery,
		inPath,
		strings.ReplaceAll(inPath, "%2F", "/"), // Python's quote
		url.PathEscape(value),
	}
	spellings = append(spellings, base64Parts(value)...)
	slices.Sort(spellings)
	var unique [][]byte
	for _, spelling := range slices.Compact(spellings) {
		unique = append(unique, []byte(spelling))
	}
	return unique
}

func backslashEscape(value, special string) string {
	pairs := []string{"\n", `\n`, "\r", `\r`, "\t", `\t`}
	for _, r := range special {
		pairs = append(pairs, string(r), `\`+string(r))
	}
	return strings.NewReplacer(pairs...).Replace(value)
}

func jsonEscape(value string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // text can always be encoded
	return strings.TrimSuffix(quoted.String()[1:], "\"\n")
}

// base64Parts returns what a value leaves in base64 whatever comes before it, such as the user in an HTTP header.
func base64Parts(value string) []string {
	var parts []string
	for skipped := range min(3, len(value)) {
		groups := (len(value) - skipped) / 3
		part := base64.StdEncoding.EncodeToString([]byte(value[skipped : skipped+3*groups]))
		if len(part) >= minPart {
			parts = append(parts, part)
		}
	}
	return parts
}

// in returns the name of a secret that the data holds, or "".
func (s secrets) in(data []byte) string {
	for _, secret := range s {
		for _, spelling := range secret.spellings {
			if bytes.Contains(data, spelling) {
				return secret.name
			}
		}
	}
	return ""
}

// inContent is like in for the content of a file.
func (s secrets) inContent(open func() (io.ReadCloser, error)) (string, error) {
	content, err := open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	overlap := 0
	for _, secret := range s {
		for _, spelling := range secret.spellings {
			overlap = max(overlap, len(spelling))
		}
	}
	const chunk = 64 << 10
	buffer := make([]byte, overlap+chunk)
	kept := 0
	for {
		count, err := io.ReadFull(content, buffer[kept:])
		if name := s.in(buffer[:kept+count]); name != "" {
			return name, nil
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		kept = copy(buffer, buffer[chunk:])
	}
}

// checkOutput refuses a file or folder that holds a secret.
func (s secrets) checkOutput(output string, file *stages.File) error {
	if len(s) == 0 {
		return nil
	}
	for _, entry := range file.Entries {
		path := filepath.Join(file.Name, entry.Path)
		name := s.in([]byte(entry.Path + "\x00" + entry.Link))
		if name == "" && entry.Regular() {
			var err error
			if name, err = s.inContent(entry.Open); err != nil {
				return fmt.Errorf("%s, the output %s, cannot be read: %w", path, output, err)
			}
		}
		if name != "" {
			return fmt.Errorf("%s, the output %s, holds the value of the secret %s, and is not kept; "+
				"have the program leave it out, or if it is no secret, list it under inherit", path, output, name)
		}
	}
	return nil
}

// scrub removes whatever holds a secret from a workspace, which the runner may keep. It returns what it removed.
func (s secrets) scrub(workspace *driver.Workspace) (removed []string, err error) {
	if len(s) == 0 {
		return nil, nil
	}
	var failures []error
	for _, folder := range []string{workspace.Folder, workspace.Inputs, workspace.Checkpoint} {
		_ = filepath.WalkDir(folder, func(location string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case location == folder || !s.mayBeIn(location, entry):
				makeListable(location, entry)
			default:
				removed = append(removed, location)
				failures = append(failures, removeAll(location))
				if entry.IsDir() {
					return fs.SkipDir
				}
			}
			return nil
		})
	}
	return removed, errors.Join(failures...)
}

// makeListable lets a folder's entries be listed and removed.
func makeListable(location string, entry fs.DirEntry) {
	if !entry.IsDir() {
		return
	}
	if info, err := entry.Info(); err == nil && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(location, info.Mode()|0o700)
	}
}

// mayBeIn reports whether a secret is in an entry's name, link or content, or whether that cannot be read.
func (s secrets) mayBeIn(location string, entry fs.DirEntry) bool {
	link, _ := os.Readlink(location)
	if s.in([]byte(entry.Name()+"\x00"+link)) != "" {
		return true
	}
	if !entry.Type().IsRegular() {
		return false
	}
	name, err := s.inContent(func() (io.ReadCloser, error) { return os.Open(location) })
	return name != "" || err != nil
}
