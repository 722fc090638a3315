package command

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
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
	"unicode/utf16"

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
	encoded   [][]byte // what it leaves in base64, which may be wrapped over lines
}

type secrets []secret

// secretsOf returns a stage's own secrets, and those of the whole spec, which it may come across in a file.
func secretsOf(own, ofSpec []string) secrets {
	found := secretsNamed(own)
	for _, other := range secretsNamed(ofSpec) {
		isShared := len(other.value) >= driver.ShortestSecret && !driver.IsPlace(other.value)
		if isShared && !slices.Contains(own, other.name) {
			found = append(found, other)
		}
	}
	return found
}

func (in commandIn) secretsOn(host stages.Host) secrets {
	if keeper, ok := host.(driver.SecretKeeper); ok {
		return secretsOf(in.Secrets, keeper.SecretNames())
	}
	return secretsNamed(in.Secrets)
}

func secretsNamed(names []string) secrets {
	var found secrets
	for _, name := range names {
		// A token that was read from a file often ends in a newline, which programs trim.
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			found = append(found, secret{name, value, spellingsOf(value), base64Parts(value)})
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
	if len(value) >= driver.ShortestSecret {
		spellings = append(spellings, wide(utf16.Encode([]rune(value))), wide([]rune(value))) // Windows, and NumPy
	}
	slices.Sort(spellings)
	var unique [][]byte
	for _, spelling := range slices.Compact(spellings) {
		unique = append(unique, []byte(spelling))
	}
	return unique
}

// wide returns text in UTF-16 or UTF-32. Without the last zeros, ASCII is found in either order of bytes.
func wide[Unit uint16 | rune](units []Unit) string {
	encoded, _ := binary.Append(nil, binary.LittleEndian, units) // integers can always be encoded
	return strings.TrimRight(string(encoded), "\x00")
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
func base64Parts(value string) [][]byte {
	var parts [][]byte
	for skipped := range min(3, len(value)) {
		groups := (len(value) - skipped) / 3
		part := base64.StdEncoding.EncodeToString([]byte(value[skipped : skipped+3*groups]))
		if len(part) >= minPart {
			parts = append(parts, []byte(part))
		}
	}
	return parts
}

// in returns the name of a secret that the data holds, or "".
func (s secrets) in(data []byte) string {
	if len(s) == 0 {
		return ""
	}
	unwrapped := without(without(data, "\n"), "\r")
	for _, secret := range s {
		if holdsAny(data, secret.spellings) || holdsAny(unwrapped, secret.encoded) {
			return secret.name
		}
	}
	return ""
}

func without(data []byte, text string) []byte { return bytes.ReplaceAll(data, []byte(text), nil) }

func holdsAny(data []byte, spellings [][]byte) bool {
	return slices.ContainsFunc(spellings, func(spelling []byte) bool { return bytes.Contains(data, spelling) })
}

func opener(location string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return os.Open(location) }
}

// inContent is like in for the content of a file.
func (s secrets) inContent(open func() (io.ReadCloser, error)) (string, error) {
	content, err := open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	overlap := 0 // the spelling in UTF-32 is longer than any in base64, however that is wrapped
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
	// A checkpoint may be worth a day, so it is not given up for a short value that it holds by chance.
	isShort := func(each secret) bool { return len(each.value) < driver.ShortestSecret }
	long := slices.DeleteFunc(slices.Clone(s), isShort)

	inFolder, folderErr := s.scrubFolder(workspace.Folder)
	inInputs, inputsErr := s.scrubFolder(workspace.Inputs)
	inCheckpoint, checkpointErr := long.scrubFolder(workspace.Checkpoint)
	return slices.Concat(inFolder, inInputs, inCheckpoint), errors.Join(folderErr, inputsErr, checkpointErr)
}

func (s secrets) scrubFolder(folder string) (removed []string, err error) {
	if len(s) == 0 {
		return nil, nil
	}
	var failures []error
	_ = filepath.WalkDir(folder, func(location string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case location == folder || !s.mayBeIn(location, entry):
			makeListable(location, entry)
		default:
			removed = append(removed, location)
			failures = append(failures, driver.RemoveAll(location))
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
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
	name, err := s.inContent(opener(location))
	return name != "" || err != nil
}
