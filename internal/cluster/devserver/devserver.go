// Package devserver runs Temporal's development server on a free loopback port,
// for tests and benchmarks.
package devserver

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// A Server keeps its address and its database when it is started again.
type Server struct {
	Address string

	program, folder string
	process         *exec.Cmd
}

// New prepares to run the program temporal, with its database in a folder.
func New(program, folder string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Server{Address: listener.Addr().String(), program: program, folder: folder}, listener.Close()
}

// Start returns when the server answers.
func (s *Server) Start(ctx context.Context) error {
	host, port, _ := net.SplitHostPort(s.Address)
	var output bytes.Buffer
	s.process = exec.CommandContext(ctx, s.program, "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", filepath.Join(s.folder, "temporal.db"), "--disable-config-file", "--disable-config-env",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false") // It would call its makers.
	s.process.Stdout, s.process.Stderr = &output, &output
	if err := s.process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		c, err := s.Dial(ctx)
		if err == nil {
			c.Close()
			return nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			s.Kill()
			return fmt.Errorf("the server did not start: %w\n%s", err, &output)
		}
	}
}

// Dial connects to the server.
func (s *Server) Dial(ctx context.Context) (client.Client, error) {
	return client.DialContext(ctx, client.Options{HostPort: s.Address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait() // It reports the kill.
}

// Environ returns this process's environment, with the server in place of any of Temporal's settings.
func (s *Server) Environ() []string {
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TEMPORAL_") })
	return append(settings, "TEMPORAL_ADDRESS="+s.Address, "TEMPORAL_CONFIG_FILE="+filepath.Join(s.folder, "absent.toml"))
}
