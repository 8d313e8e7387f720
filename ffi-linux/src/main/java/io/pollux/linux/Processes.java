package io.pollux.linux;

import java.io.IOException;

/** Calls that signal a process, and hear of its end. */
public final class Processes {
  // <signal.h>, <sys/wait.h>
  public static final int SIGKILL = 9;
  public static final int SIGTERM = 15;
  static final int P_PID = 1;
  static final int WEXITED = 4;
  static final int CLD_EXITED = 1;

  // Offsets in siginfo_t
  private static final int SI_CODE = 8;
  private static final int SI_STATUS = 24;

  /** How a child ended: by the signal, or if that is zero, with the code. */
  public record Status(int code, int signal) {}

  private Processes() {}

  /** Returns a close-on-exec descriptor that is readable once the process has ended. */
  public static int open(int pid) {
    return Syscall.PIDFD_OPEN.call(pid, 0);
  }

  /** kill(2). A negative id names a group. */
  public static int signal(int pid, int signal) {
    return Syscall.KILL.call(pid, signal);
  }

  /** Waits for this one child, so that it is no zombie. Its id is then free for another process. */
  public static Status reap(int pid) throws IOException {
    try (Scratch scratch = Scratch.borrow()) {
      int result;
      do {
        result = Syscall.WAITID.call(P_PID, pid, scratch.address, WEXITED);
      } while (result == -Errno.EINTR);
      Errno.check(result, "waitid for process " + pid);
      int status = scratch.bytes.getInt(SI_STATUS);
      return scratch.bytes.getInt(SI_CODE) == CLD_EXITED
          ? new Status(status, 0)
          : new Status(-1, status);
    }
  }
}
