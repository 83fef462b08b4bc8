package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

// archived is filled in by git archive, with the commit's time and hash, and its distance from a tag if there is one.
const archived = "$Format:%ct %H %(describe:tags,match=v[0-9]*)$"

// release is the program's version: that of its archive, or else the module's, which in a checkout holds the commit.
func release() string {
	if version := archiveVersion(archived); version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// archiveVersion is empty outside an archive. With no tag, it is the version that Go gives the same commit.
func archiveVersion(stamp string) string {
	fields := strings.Fields(stamp)
	seconds, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil {
		return ""
	}
	if len(fields) > 2 && strings.HasPrefix(fields[2], "v") {
		return fields[2]
	}
	return fmt.Sprintf("v0.0.0-%s-%.12s", time.Unix(seconds, 0).UTC().Format("20060102150405"), fields[1])
}

func version() string {
	return fmt.Sprintf("%s, %s, %s/%s", release(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
