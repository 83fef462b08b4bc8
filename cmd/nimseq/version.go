package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is the module's version, which for a build in a checkout holds the commit.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func version() string {
	return fmt.Sprintf("%s, %s, %s/%s", release(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
