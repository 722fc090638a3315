package process

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A message between xp and a supervisor is a list of strings, and perhaps a file descriptor. There are four:
//
//	greeting  from the supervisor, once: whether it gave up setuid, and its listener if it has one
//	request   from xp: folder, number of arguments, arguments, environment, and the descriptor for the output
//	leftovers from the supervisor, if a success has left processes running; xp repeats it to have them stopped
//	reply     from the supervisor: the error number of the start, and the wait status
const (
	lengthSize = 4
	noFile     = -1

	leftoversMessage = "leftovers"
)

func send(socket *os.File, fields []string, file int) error {
	body := strings.Join(fields, "\x00")
	message := binary.LittleEndian.AppendUint32(nil, uint32(len(body)))
	message = append(message, body...)
	var rights []byte
	if file != noFile {
		rights = unix.UnixRights(file)
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var sent int
	var failure error
	err = raw.Write(func(fd uintptr) bool {
		sent, failure = unix.SendmsgN(int(fd), message, rights, nil, unix.MSG_NOSIGNAL)
		return failure != unix.EAGAIN
	})
	switch {
	case err != nil:
		return err
	case failure != nil:
		return failure
	case sent < len(message):
		_, err = socket.Write(message[sent:])
	}
	return err
}

func receive(socket *os.File) (fields []string, file int, err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, noFile, err
	}
	length := make([]byte, lengthSize)
	rights := make([]byte, unix.CmsgSpace(4))
	var received, rightsSize int
	var failure error
	err = raw.Read(func(fd uintptr) bool {
		received, rightsSize, _, _, failure = unix.Recvmsg(int(fd), length, rights, unix.MSG_CMSG_CLOEXEC)
		return failure != unix.EAGAIN
	})
	switch {
	case err != nil:
		return nil, noFile, err
	case failure != nil:
		return nil, noFile, failure
	case received < lengthSize:
		return nil, noFile, io.ErrUnexpectedEOF
	}
	body := make([]byte, binary.LittleEndian.Uint32(length))
	if _, err := io.ReadFull(socket, body); err != nil {
		return nil, noFile, err
	}
	return strings.Split(string(body), "\x00"), fileIn(rights[:rightsSize]), nil
}

func fileIn(rights []byte) int {
	messages, err := unix.ParseSocketControlMessage(rights)
	if err != nil || len(messages) == 0 {
		return noFile
	}
	files, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(files) == 0 {
		return noFile
	}
	return files[0]
}

func encodeRequest(program Program) ([]string, error) {
	head := []string{program.Dir, strconv.Itoa(1 + len(program.Args)), program.Path}
	fields := slices.Concat(head, program.Args, program.Env)
	if slices.ContainsFunc(fields, func(field string) bool { return strings.ContainsRune(field, 0) }) {
		return nil, syscall.EINVAL
	}
	return fields, nil
}

func decodeRequest(fields []string) (folder string, arguments, environment []string) {
	count, _ := strconv.Atoi(fields[1])
	return fields[0], fields[2 : 2+count], fields[2+count:]
}

func encodeReply(failure syscall.Errno, status syscall.WaitStatus) []string {
	return []string{strconv.Itoa(int(failure)), strconv.Itoa(int(status))}
}

func decodeReply(fields []string) (syscall.Errno, syscall.WaitStatus) {
	failure, _ := strconv.Atoi(fields[0])
	status, _ := strconv.Atoi(fields[1])
	return syscall.Errno(failure), syscall.WaitStatus(status)
}
