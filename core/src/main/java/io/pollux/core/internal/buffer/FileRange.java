package io.pollux.core.internal.buffer;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.IoBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** The part of an open file that is still to be sent. Whoever holds it must close it. */
public final class FileRange {
  /** In place of a length: all that the file has when it is opened. */
  public static final long WHOLE = -1;

  private final Path path;
  private final int fd;
  private long position;
  private long remaining;
  private boolean mustBeCopied;

  private FileRange(Path path, int fd, long position, long length) {
    this.path = path;
    this.fd = fd;
    this.position = position;
    remaining = length;
  }

  /** Any thread. Opens a regular file that has all of the range now. */
  public static FileRange open(Path path, long position, long length) throws IOException {
    // toFile refuses a path of another file system, whose text would name the wrong file.
    var attributes = Files.readAttributes(path.toFile().toPath(), BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      throw new FileSystemException(path.toString(), null, "not a regular file");
    }

    int fd = DESCRIPTORS.openToRead(path);
    if (fd < 0) {
      throw new FileSystemException(path.toString(), null, Errno.describe(-fd));
    }
    long size = DESCRIPTORS.size(fd); // not by the path, which may lead to another file by now
    if (size < 0 && Errno.isRefusal((int) -size)) {
      size = attributes.size();
    }
    if (size < 0 || length > size - position) {
      DESCRIPTORS.close(fd);
      throw size < 0
          ? new FileSystemException(path.toString(), null, Errno.describe((int) -size))
          : new EOFException(
              "%s has %d bytes, so not %d from position %d"
                  .formatted(path, size, length, position));
    }
    return new FileRange(path, fd, position, length == WHOLE ? size : length);
  }

  public long remaining() {
    return remaining;
  }

  /** Returns the bytes that the socket took or -errno, and does not move on. */
  public int sendTo(int socketFd, int length) throws EOFException {
    int result = requireSome(SOCKETS.sendFile(socketFd, fd, position, length));
    mustBeCopied = Errno.isRefusal(-result);
    return result;
  }

  /** Returns whether {@link #sendTo} was refused, by a sandbox or by this file's file system. */
  public boolean mustBeCopied() {
    return mustBeCopied;
  }

  /** Reads at least one byte into {@code target}, returns how many, and does not move on. */
  public int readInto(IoBuffer target) throws IOException {
    return readInto(target, 0, target.bytes().capacity());
  }

  /** Like {@link #readInto(IoBuffer)}, for a part of {@code target}. */
  public int readInto(IoBuffer target, int offset, int capacity) throws IOException {
    int length = (int) Math.min(remaining, capacity);
    int result = DESCRIPTORS.readAt(fd, position, target, offset, length);
    if (result < 0) {
      throw new FileSystemException(path.toString(), null, Errno.describe(-result));
    }
    return requireSome(result);
  }

  private int requireSome(int result) throws EOFException {
    if (result == 0) {
      throw new EOFException(
          path + " shrank while it was being sent: " + remaining + " bytes are missing");
    }
    return result;
  }

  void skip(long length) {
    position += length;
    remaining -= length;
  }

  public void close() {
    DESCRIPTORS.close(fd);
  }
}
