package cache

import "github.com/xp/xp/runner/internal/digest"

type (
	Hash   = digest.Hash
	Key    = digest.Key
	Hasher = digest.Hasher
)

var (
	Sum       = digest.Sum
	sumReader = digest.SumReader
	OpenFile  = digest.OpenFile
)
