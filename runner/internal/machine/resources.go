package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/xp/xp/stages/driver"
)

var sizePattern = driver.LazyRegexp(`(?i)^(\d+(?:\.\d+)?) ?(?:([kmgt])i?b?|b)$`)

// ParseBytes reads a size such as 512M, 4GB or 1.5 GiB. All units are powers of 1024.
func ParseBytes(text string) (int64, error) {
	if text == "0" {
		return 0, nil
	}
	match := sizePattern().FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%q is not a size such as 512MB or 4GB", text)
	}
	bytes, _ := strconv.ParseFloat(match[1], 64)
	if unit := strings.ToLower(match[2]); unit != "" {
		power := 1 + strings.Index("kmgt", unit)
		bytes *= float64(int64(1) << (10 * power))
	}
	return int64(min(bytes, 1<<62)), nil
}

var allowedMemory = sync.OnceValue(systemMemory)

// Memory returns the bytes that stages may reserve: XP_MEMORY, or else three quarters of what the system allows
// this process, which leaves room for inputs, garbage and other programs.
func Memory() (int64, error) {
	text := os.Getenv("XP_MEMORY")
	if text == "" {
		return allowedMemory() / 4 * 3, nil
	}
	bytes, err := ParseBytes(text)
	if err != nil {
		return 0, fmt.Errorf("XP_MEMORY: %w", err)
	}
	return bytes, nil
}

// GPUs names the devices that this process may use, as CUDA_VISIBLE_DEVICES does.
func GPUs() []string {
	if visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set {
		return strings.FieldsFunc(visible, func(r rune) bool { return r == ',' })
	}
	devices, _ := filepath.Glob("/dev/nvidia[0-9]*")
	for i := range devices {
		devices[i] = strconv.Itoa(i)
	}
	return devices
}
