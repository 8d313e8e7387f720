package io.pollux.core.internal.socket;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;

import io.pollux.core.internal.sys.DescriptorCalls;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.IoBuffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The conduit of a pipe, a terminal or a file, which a connection either reads or writes. The loop
 * watches a stand-in for a file, so reads and writes use the descriptor here.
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
    @Nullable CompletableFuture<Void> writerGone)
    implements Conduit {
  /** PIPE_BUF: what a descriptor that is writable takes without blocking. */
  private static final int SURE_BYTES = 4096;

  /** Any thread. Opens one of this process's standard streams, and leaves its flags as they are. */
  public static OneWay standard(int number, String name) throws IOException {
    // A terminal that is writable may have room for one byte only, so it is opened afresh.
    int own =
        number > 0 && DESCRIPTORS.isTerminal(number)
            ? DESCRIPTORS.open(Path.of("/proc/self/fd/" + number), DescriptorCalls.O_WRONLY)
            : -1;
    return new OneWay(
        own >= 0 ? own : Errno.check(DESCRIPTORS.duplicate(number), name),
        number == 0,
        own < 0,
        name,
        null);
  }

  @Override
  public boolean writes() {
    return !reads;
  }

  @Override
  public boolean canBatch() {
    return false;
  }

  @Override
  public boolean canSplice(int watched) {
    return !shared && watched == fd;
  }

  @Override
  public int read(int watched, IoBuffer memory, int offset, int capacity) {
    return !shared || DESCRIPTORS.isReady(fd, false)
        ? DESCRIPTORS.read(fd, memory, offset, capacity)
        : -Errno.EAGAIN;
  }

  @Override
  public int write(int watched, IoBuffer memory, int offset, int length) {
    if (!shared) {
      return DESCRIPTORS.write(fd, memory, offset, length);
    }
    int sent = 0;
    while (sent < length && DESCRIPTORS.isReady(fd, true)) {
      int result =
          DESCRIPTORS.write(fd, memory, offset + sent, Math.min(SURE_BYTES, length - sent));
      if (result <= 0) {
        return sent > 0 ? sent : result;
      }
      sent += result;
    }
    return sent;
  }

  /** Only closing ends its output. */
  @Override
  public void shutDown(int watched) {}

  @Override
  public void resetOnClose(int watched, boolean on) {}

  @Override
  public int peek(int watched) {
    return reads ? Math.max(0, unreadBytes(watched)) : 0;
  }

  /** The end of a pipe completes the last line. */
  @Override
  public boolean hasEndToDeliver() {
    return reads && DESCRIPTORS.isReady(fd, false);
  }

  @Override
  public void whenSafeToDrain(Runnable drain) {
    if (writerGone == null) {
      drain.run();
    } else {
      var _ = writerGone.thenRun(drain);
    }
  }

  @Override
  public String describePeer(byte[] remote) {
    return name;
  }
}
