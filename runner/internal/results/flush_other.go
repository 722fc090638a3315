//go:build !linux

package results

import "errors"

func flushFileSystem(string) error { return errors.ErrUnsupported }
