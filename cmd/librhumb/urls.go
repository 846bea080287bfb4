//go:build !nourls

package main

import (
	"github.com/rhumb-geo/rhumb/capi"
	"github.com/rhumb-geo/rhumb/remote"
)

func init() { capi.ServeURLs(remote.Network()) }
