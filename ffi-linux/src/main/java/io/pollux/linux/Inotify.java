package io.pollux.linux;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** inotify(7): events of files and directories. */
public final class Inotify {
  // <sys/inotify.h>
  public static final int IN_MODIFY = 0x2;
  public static final int IN_ATTRIB = 0x4;
  public static final int IN_CLOSE_WRITE = 0x8;
  public static final int IN_MOVED_FROM = 0x40;
  public static final int IN_MOVED_TO = 0x80;
  public static final int IN_CREATE = 0x100;
  public static final int IN_DELETE = 0x200;
  public static final int IN_UNMOUNT = 0x2000;
  public static final int IN_Q_OVERFLOW = 0x4000;
  public static final int IN_IGNORED = 0x8000;
  public static final int IN_ISDIR = 0x40000000;
  static final int IN_DONT_FOLLOW = 0x2000000;
  static final int IN_MASK_ADD = 0x20000000;

  private static final int READ_BYTES = 16 * 1024;

  /** The name is that of a directory's entry, and empty for the watched thing itself. */
  public record Event(int watch, int mask, Path name) {}

  private Inotify() {}

  /** Returns a non-blocking, close-on-exec descriptor. */
  public static int create() {
    return Syscall.INOTIFY_INIT1.call(Descriptors.O_NONBLOCK | Descriptors.O_CLOEXEC);
  }

  /** Returns the number of the watch. One inode has one watch, whose events this adds to. */
  public static int add(int fd, Path path, int mask) {
    try (Arena arena = Arena.ofConfined()) {
      return Syscall.INOTIFY_ADD_WATCH.call(
          fd, Platform.terminated(arena, path), mask | IN_MASK_ADD | IN_DONT_FOLLOW);
    }
  }

  public static void remove(int fd, int watch) {
    Syscall.INOTIFY_RM_WATCH.call(fd, watch);
  }

  /** Returns some of the events that are waiting. */
  public static List<Event> read(int fd) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(READ_BYTES, Integer.BYTES);
      int length = Syscall.READ.call(fd, memory.address(), READ_BYTES);
      ByteBuffer bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());
      List<Event> events = new ArrayList<>();
      // struct inotify_event { int wd; uint32_t mask, cookie, len; char name[]; }
      while (bytes.position() < length) {
        int watch = bytes.getInt();
        int mask = bytes.getInt();
        var _ = bytes.getInt();
        byte[] padded = new byte[bytes.getInt()];
        bytes.get(padded);
        int nameBytes = padded.length;
        while (nameBytes > 0 && padded[nameBytes - 1] == 0) {
          nameBytes--;
        }
        events.add(new Event(watch, mask, Platform.fileName(padded, nameBytes)));
      }
      return events;
    }
  }
}
