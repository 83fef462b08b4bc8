package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version names this build: the module's version, which for a checkout holds the commit.
func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s, %s, %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
