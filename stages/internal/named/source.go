package named

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A source is a place that may hold a dataset's files. All but unpacked hold them gzipped.
type source interface {
	open(ctx context.Context, name string) (io.ReadCloser, error)
}

type (
	unpacked string // a folder
	folder   string
	goModule string // with the files in data/; the go command knows the user's proxy settings
	server   string // an address that ends in a slash
)

func (u unpacked) open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(u), name))
}

func (f folder) open(ctx context.Context, name string) (io.ReadCloser, error) {
	return unpacked(f).open(ctx, name+".gz")
}

func (m goModule) open(ctx context.Context, name string) (io.ReadCloser, error) {
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", string(m))
	download.Dir = os.TempDir() // outside the user's module, whose go.sum must not change
	reply, err := download.Output()
	var module struct{ Dir, Error string }
	if json.Unmarshal(reply, &module) == nil && module.Error != "" {
		return nil, errors.New(module.Error)
	}
	if err != nil {
		return nil, err
	}
	return folder(filepath.Join(module.Dir, "data")).open(ctx, name)
}

// patience is how long a server may stay silent before the next one is tried.
var patience = 30 * time.Second

func (s server) open(ctx context.Context, name string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	silence := time.AfterFunc(patience, func() { cancel(errors.New("the server does not answer")) })
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(s)+name+".gz", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity") // or net/http would unpack a file that is served as gzip-encoded
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the address, which the caller gives
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, errors.New(response.Status)
	}
	return watchedBody{response.Body, silence}, nil
}

// watchedBody puts off a timer whenever it is read.
type watchedBody struct {
	io.ReadCloser
	silence *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.silence.Reset(patience)
	return b.ReadCloser.Read(p)
}
