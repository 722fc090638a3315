package machine

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestStatOpensOnlyRemoteFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte("12345"), 0o666); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	device := IdentityOf(info).Device
	defer systemTypes.Delete(device)

	opens, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	if err != nil {
		t.Skip("there is no inotify:", err)
	}
	defer unix.Close(opens)
	if _, err := unix.InotifyAddWatch(opens, path, unix.IN_OPEN); err != nil {
		t.Skip("there is no inotify:", err)
	}
	for system, wantOpen := range map[uint32]bool{unix.EXT4_SUPER_MAGIC: false, unix.NFS_SUPER_MAGIC: true} {
		systemTypes.Store(device, system)
		if info, err := Stat(path); err != nil || info.Size() != 5 {
			t.Fatalf("got %v, %v", info, err)
		}
		count, _ := unix.Read(opens, make([]byte, 4096))
		if opened := count > 0; opened != wantOpen {
			t.Errorf("on file system %#x, opened is %v", system, opened)
		}
	}
}
