package prove

import (
	"os"
	"strconv"
	"sync"
)

var tuned sync.Map

func Tune(name string, def int) int {
	if v, ok := tuned.Load(name); ok {
		return v.(int)
	}
	if v, err := strconv.Atoi(os.Getenv(name)); err == nil {
		def = v
	}
	tuned.Store(name, def)
	return def
}
