package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// readFile returns a file's bytes, up to one more than maxBytes, so that whatever parses them
// refuses a longer file. advice says what to do if the file cannot be read.
func readFile(path string, maxBytes int64, advice string) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer func() { _ = file.Close() }()
		data, err = io.ReadAll(io.LimitReader(file, maxBytes+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s (%w): %s", path, failure.Err, advice)
	}
	return data, err
}

func readPolicyFile(path string) ([]byte, error) {
	return readFile(path, policyrecord.MaxFileBytes, "check the path, or make a policy file with: falaj init > policy.yaml")
}

func loadPolicy(path string) (*policyrecord.File, error) {
	data, err := readPolicyFile(path)
	if err != nil {
		return nil, err
	}
	file, problems := policyrecord.Parse(path, data)
	return file, problems.Err()
}
