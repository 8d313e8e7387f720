package io.pollux.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Calls that signal a process, and hear of its end. */
public final class Processes {
  // <signal.h>, <sys/wait.h>
  public static final int SIGKILL = 9;
  public static final int SIGTERM = 15;
  public static final int SIGCHLD = 17;
  static final int P_PID = 1;
  static final int P_PGID = 2;
  static final int WNOHANG = 1;
  static final int WEXITED = 4;
  static final int CLD_EXITED = 1;

  // Offsets in siginfo_t
  private static final int SI_CODE = 8;
  private static final int SI_PID = 16;
  private static final int SI_STATUS = 24;

  // The kernel's <linux/sched.h>, to which proc(5) refers for the flags
  private static final long PF_EXITING = 4;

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

  /** Waits for those children in a group that have ended. Returns whether any are left. */
  public static boolean reapGroup(int group) {
    try (Scratch scratch = Scratch.borrow()) {
      while (Syscall.WAITID.call(P_PGID, group, scratch.address, WEXITED | WNOHANG) == 0) {
        if (scratch.bytes.getInt(SI_PID) == 0) {
          return true;
        }
      }
      return false;
    }
  }

  /** Returns whether a process has begun to exit, or false if {@code /proc} does not say. */
  public static boolean isExiting(int pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
      // pid (name) state parent group session terminal terminal-group flags
      String flags = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 8)[6];
      return (Long.parseLong(flags) & PF_EXITING) != 0;
    } catch (IOException _) {
      return false;
    }
  }
}
