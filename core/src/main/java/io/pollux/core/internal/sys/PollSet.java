package io.pollux.core.internal.sys;

/** A set of descriptors to wait for. Its event bits have epoll's values. */
public interface PollSet {
  int READABLE = 0x001;
  int WRITABLE = 0x004;

  /** This and {@link #HANG_UP} are reported whatever the interest. */
  int ERROR = 0x008;

  int HANG_UP = 0x010;

  /** The peer has ended its output, though input may be unread. */
  int HALF_CLOSE = 0x2000;

  /** In an interest: report each change once, and not for as long as it holds. */
  int EDGE = 1 << 31;

  /** A timeout that never ends. */
  long FOREVER = Long.MAX_VALUE;

  /** Returns a descriptor that is readable while there are events. */
  int fd();

  int add(int target, int events, long token);

  int modify(int target, int events, long token);

  /** Gives -EPERM for a file or a device that has no notion of being ready. */
  int remove(int target);

  /** Keeps to the oldest call that waits, and so rounds each timeout up to a millisecond. */
  void avoidNanosecondWait();

  /** Waits for events and returns their number. A signal ends the wait with -EINTR. */
  int await(long timeoutNanos);

  /** Returns the event bits of an entry of the last wait. */
  int events(int index);

  /** Returns the token of an entry of the last wait. */
  long token(int index);

  void close();
}
