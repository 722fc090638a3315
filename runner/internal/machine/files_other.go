//go:build !linux && !darwin

package machine

import "io/fs"

// IdentityOf knows nothing here.
func IdentityOf(fs.FileInfo) FileIdentity { return FileIdentity{} }

// TimesFollowEdits is false, since there is no change time here. So files are always read.
func TimesFollowEdits(path string, device uint64) bool { return false }

// mayBeRemote does not matter here, since files are always read.
func mayBeRemote(path string, device uint64) bool { return false }
