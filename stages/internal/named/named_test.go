package named

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xp/xp/stages"
)

const imagesFile = "train-images-idx3-ubyte"

var content = map[string][]byte{
	imagesFile:                append(make([]byte, 16), bytes.Repeat([]byte{7}, 2*28*28)...),
	"train-labels-idx1-ubyte": append(make([]byte, 8), 3, 5),
}

func packed(data []byte) []byte {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	w.Write(data)
	w.Close()
	return buffer.Bytes()
}

// serve starts a server on loopback that sends the labels as they are, and leaves the images to send.
func serve(t *testing.T, send func(w http.ResponseWriter, r *http.Request, images []byte)) server {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := strings.TrimSuffix(r.URL.Path[1:], ".gz"); name == imagesFile {
			send(w, r, packed(content[name]))
		} else {
			w.Write(packed(content[name]))
		}
	}))
	t.Cleanup(s.Close)
	return server(s.URL + "/")
}

func whole(w http.ResponseWriter, _ *http.Request, images []byte) { w.Write(images) }

func stall(w http.ResponseWriter, r *http.Request, images []byte) {
	w.Write(images[:20])
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

func load(ctx context.Context, sources ...source) error {
	digest := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256(content[name])) }
	dataset := Dataset{"tiny", map[string]split{"train": {"train", 2, digest(imagesFile), digest("train-labels-idx1-ubyte")}}, sources}
	images, err := dataset.Load(ctx, stages.NewWork(2), "train")
	if err == nil && (images.Count != 2 || images.At(1, 27, 27) != 7 || images.Label(1) != 5) {
		return errors.New("the images are wrong")
	}
	return err
}

func emptyDataFolder(t *testing.T) (home string) {
	root := t.TempDir()
	t.Setenv("XP_DATA", root)
	return filepath.Join(root, "tiny")
}

func TestFetchesOnceAndReplacesADamagedCopy(t *testing.T) {
	kept := filepath.Join(emptyDataFolder(t), imagesFile)
	for _, damage := range [][]byte{content[imagesFile][:100], bytes.Repeat([]byte{1}, len(content[imagesFile]))} {
		if err := errors.Join(load(t.Context(), serve(t, whole)), load(t.Context())); err != nil {
			t.Fatal(err)
		}
		os.WriteFile(kept, damage, 0o666)
		if err := load(t.Context()); err == nil {
			t.Fatal("a damaged copy was used")
		}
	}
}

func TestUsesFilesThatTheUserPutThere(t *testing.T) {
	home := emptyDataFolder(t)
	os.Mkdir(home, 0o777)
	for name, data := range content {
		os.WriteFile(filepath.Join(home, name+".gz"), packed(data), 0o666)
	}
	if err := load(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestAFaultyDownloadNeverSticks(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	for want, send := range map[string]func(http.ResponseWriter, *http.Request, []byte){
		"404 Not Found":   func(w http.ResponseWriter, r *http.Request, _ []byte) { http.NotFound(w, r) },
		"wrong SHA-256":   func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.Write(packed(make([]byte, 1<<20))) },
		"does not answer": stall,
		"cut short": func(w http.ResponseWriter, _ *http.Request, images []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(len(images)))
			w.Write(images[:20])
		},
	} {
		home, faulty := emptyDataFolder(t), serve(t, send)
		patience = 500 * time.Millisecond
		if err := load(t.Context(), faulty); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), home) {
			t.Errorf("got %v, want %q and where to put the file", err, want)
		}
		if files, _ := filepath.Glob(filepath.Join(home, "*")); len(files) != 1 {
			t.Errorf("%s: the folder holds %v, want only the labels", want, files)
		}
		if err := load(t.Context(), faulty, serve(t, whole)); err != nil {
			t.Errorf("%s: the next server did not help: %v", want, err)
		}
	}
}

func TestInterruptEndsADownload(t *testing.T) {
	emptyDataFolder(t)
	ctx, interrupt := context.WithCancel(t.Context())
	slow := serve(t, func(w http.ResponseWriter, r *http.Request, images []byte) { interrupt(); stall(w, r, images) })
	if err := load(ctx, slow); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestADownloadThatCannotBeKept(t *testing.T) {
	os.WriteFile(emptyDataFolder(t), nil, 0o666)
	if err := load(t.Context(), serve(t, whole)); err == nil || !strings.Contains(err.Error(), "set XP_DATA") {
		t.Errorf("got %v", err)
	}
}
