//go:build linux && !amd64 && !arm64

package process

// nativeArchitecture is 0 where programs are not watched.
const nativeArchitecture = 0

var architectureCalls map[uint32]call
