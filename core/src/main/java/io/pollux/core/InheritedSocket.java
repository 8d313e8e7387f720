package io.pollux.core;

import java.io.Serial;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A listening descriptor that this process got from its parent. Pass it to {@code listen} in place
 * of an address: the listener then owns the descriptor, and closing it leaves the parent's copy
 * listening. A Unix socket that is connected already, such as a {@linkplain
 * ChildProcess.Builder#channel channel}, goes to {@code connect} in the same way.
 */
public final class InheritedSocket extends SocketAddress {
  @Serial private static final long serialVersionUID = 1;

  /** {@code SD_LISTEN_FDS_START}, in sd_listen_fds(3). */
  private static final int FIRST_DESCRIPTOR = 3;

  /** The descriptor's number. */
  final int fd;

  /** Its name in {@code LISTEN_FDNAMES}. */
  private final String name;

  private InheritedSocket(int fd, String name) {
    this.fd = fd;
    this.name = name;
  }

  /**
   * Returns the socket with this descriptor, which nothing else in the process may use or close.
   */
  public static InheritedSocket of(int fd) {
    return new InheritedSocket(fd, "");
  }

  /** Returns the sockets that systemd's socket activation passed to this process, if any. */
  public static List<InheritedSocket> fromSystemd() {
    return from(System.getenv(), ProcessHandle.current().pid());
  }

  static List<InheritedSocket> from(Map<String, String> environment, long pid) {
    if (!Long.toString(pid).equals(environment.get("LISTEN_PID"))) {
      return List.of(); // they were meant for an ancestor
    }
    String count = environment.getOrDefault("LISTEN_FDS", "0");
    if (!count.matches("\\d{1,5}")) {
      throw new IllegalStateException("LISTEN_FDS is not a count of descriptors: " + count);
    }
    String[] names = environment.getOrDefault("LISTEN_FDNAMES", "").split(":", -1);
    return IntStream.range(0, Integer.parseInt(count))
        .mapToObj(i -> new InheritedSocket(FIRST_DESCRIPTOR + i, i < names.length ? names[i] : ""))
        .toList();
  }

  /** Returns the unit's {@code FileDescriptorName}, or the empty string. */
  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return "inherited descriptor " + fd;
  }
}
