package cache

import (
	"encoding/base32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages/driver"
)

// Submission returns the folder for the submission with that identity, which need not exist.
func (c *Cache) Submission(id digest.Hash) string {
	return filepath.Join(c.Dir, submissionsDir, base32.StdEncoding.EncodeToString(id[:20]))
}

// Submissions returns the folders of the submissions that await collection.
func (c *Cache) Submissions() (folders []string) {
	for _, name := range c.ownFolders(submissionsDir) {
		folders = append(folders, filepath.Join(c.Dir, submissionsDir, name))
	}
	return folders
}

// Join makes this process part of a submission. All that it has used, and will use, is then safe from gc for as long
// as the submission's folder lasts. role is a word that tells the submission's processes apart.
func (c *Cache) Join(submission, role string) error {
	own, err := c.Scratch()
	if err != nil {
		return err
	}
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	used, err := os.ReadFile(filepath.Join(own, leaseHashes))
	if err != nil {
		return store.WriteError(c.Dir, err)
	}
	hashes, err := os.Create(filepath.Join(submission, leaseHashes+"-"+role+"-"+filepath.Base(own)))
	if err != nil {
		return store.WriteError(c.Dir, err)
	}
	l.hashes.Close()
	l.hashes = hashes
	if _, err := hashes.Write(used); err != nil {
		return store.WriteError(c.Dir, err)
	}
	return nil
}

// EndLeases ends the leases of the processes that joined a submission in that role, once they are known to have ended.
// Their workspaces are then free at once for the next try, on any node.
func (c *Cache) EndLeases(submission, role string) {
	for _, name := range members(submission, role) {
		_ = driver.RemoveAll(filepath.Join(c.Dir, leasesDir, name)) // or else its heartbeat says so in time
	}
}

// HasLiveMember reports whether a process that joined a submission in that role may still be running.
func (c *Cache) HasLiveMember(submission, role string) bool {
	return slices.ContainsFunc(members(submission, role), c.leaseAlive)
}

// members returns the names of the leases of the processes that joined a submission in that role.
func members(submission, role string) (names []string) {
	prefix := leaseHashes + "-" + role + "-"
	lists, _ := fs.Glob(os.DirFS(submission), prefix+"*")
	for _, list := range lists {
		if name := strings.TrimPrefix(list, prefix); ownName().MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}
