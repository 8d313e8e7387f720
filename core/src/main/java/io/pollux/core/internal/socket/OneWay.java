package io.pollux.core.internal.socket;

import io.pollux.linux.Descriptors;
import io.pollux.linux.Errno;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a connection has in place of a socket: a pipe, a terminal or a file, which it either reads
 * or writes.
 *
 * @param shared whether other processes use the same open file, so that it must stay blocking
 * @param writerGone the end of the child that writes to it, which a shutdown waits for: closing
 *     before that would kill the child with SIGPIPE as it cleans up
 */
public record OneWay(
    int fd,
    boolean reads,
    boolean shared,
    String name,
    @Nullable CompletableFuture<Void> writerGone) {
  /** PIPE_BUF: what a descriptor that is writable takes without blocking. */
  private static final int SURE_BYTES = 4096;

  /** Any thread. Opens one of this process's standard streams, and leaves its flags as they are. */
  public static OneWay standard(int number, String name) throws IOException {
    // A terminal that is writable may have room for one byte only, so it is opened afresh.
    int own =
        number > 0 && Descriptors.isTerminal(number)
            ? Descriptors.open(Path.of("/proc/self/fd/" + number), Descriptors.O_WRONLY)
            : -1;
    return new OneWay(
        own >= 0 ? own : Errno.check(Descriptors.duplicate(number), name),
        number == 0,
        own < 0,
        name,
        null);
  }

  int read(long address, int capacity) {
    return !shared || Descriptors.isReady(fd, false)
        ? Descriptors.read(fd, address, capacity)
        : -Errno.EAGAIN;
  }

  int write(long address, int length) {
    if (!shared) {
      return Descriptors.write(fd, address, length);
    }
    int sent = 0;
    while (sent < length && Descriptors.isReady(fd, true)) {
      int result = Descriptors.write(fd, address + sent, Math.min(SURE_BYTES, length - sent));
      if (result <= 0) {
        return sent > 0 ? sent : result;
      }
      sent += result;
    }
    return sent;
  }
}
