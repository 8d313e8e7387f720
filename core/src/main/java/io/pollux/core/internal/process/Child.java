package io.pollux.core.internal.process;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.PROCESSES;

import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Operation;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import io.pollux.core.internal.sys.ProcessCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A child process, until it has been reaped. Till then its id is its own, and safe to signal. */
public final class Child extends Operation {
  private static final long GROUP_LOOK_NANOS = 20_000_000;

  /** How long the killed may take to die, and how often orphans are looked for after that. */
  private static final long ORPHAN_NANOS = 1_000_000_000;

  public final int pid;
  public final CompletableFuture<ProcessCalls.Status> exit = new CompletableFuture<>();

  /** After {@link #terminate}, this waits for the rest of the child's group too. */
  public final CompletableFuture<Void> gone = new CompletableFuture<>();

  private final Loop loop;
  private final boolean ownGroup;
  private final String program;
  private final Alarm force = Alarm.of(this::kill);
  private final Alarm groupLook = Alarm.of(this::lookForGroup);
  private boolean awaitsGroup;
  private boolean asked;
  private boolean reaped;
  private long killedNanos = Clock.NEVER;

  /** Whether it was still running when it was told to end. */
  private volatile boolean interrupted;

  /** Whether the rest of its group was, after its own end. */
  private volatile boolean groupInterrupted;

  private Child(Loop loop, int fd, int pid, boolean ownGroup, String program) {
    super(fd);
    this.loop = loop;
    this.pid = pid;
    this.ownGroup = ownGroup;
    this.program = program;
  }

  /**
   * Any thread. The caller must then have it {@linkplain #watch watched}, or {@linkplain #discard
   * discard} it.
   */
  public static Child spawn(
      Loop loop,
      List<String> command,
      List<byte[]> environment,
      @Nullable Path directory,
      int[] descriptors,
      boolean ownGroup)
      throws IOException {
    DESCRIPTORS.close(
        open(
            (int)
                ProcessHandle.current().pid())); // so that no program runs that cannot be followed
    keepExits();
    int pid = PROCESSES.spawn(command, environment, directory, descriptors, ownGroup);
    List<String> script = pid == -Errno.ENOEXEC ? Scripts.inShell(command, directory) : null;
    if (script != null) {
      pid = PROCESSES.spawn(script, environment, directory, descriptors, ownGroup);
    }
    if (pid < 0) {
      throw new IOException("cannot run " + command.getFirst() + ": " + Errno.describe(-pid));
    }
    try {
      return new Child(loop, open(pid), pid, ownGroup, command.getFirst());
    } catch (IOException e) {
      PROCESSES.signal(ownGroup ? -pid : pid, ProcessCalls.SIGKILL);
      var _ = PROCESSES.reap(pid);
      throw e;
    }
  }

  /** While SIGCHLD is ignored the kernel discards exits. The JDK's Process resets it too. */
  static void keepExits() {
    if (PROCESSES.isIgnored(ProcessCalls.SIGCHLD)) {
      PROCESSES.reset(ProcessCalls.SIGCHLD);
    }
  }

  private static int open(int pid) throws IOException {
    int fd = PROCESSES.open(pid);
    return Errno.check(
        fd, Errno.isRefusal(-fd) ? "child processes need pidfd_open, of Linux 5.3" : "pidfd_open");
  }

  public void watch() {
    try {
      loop.poller.add(this, PollSet.READABLE);
    } catch (IOException e) {
      exit.completeExceptionally(e);
      discard();
      return;
    }
    if (loop.isShuttingDown()) {
      drain();
    }
  }

  /** Ends a child that no loop watches. */
  public void discard() {
    killAndReap();
    DESCRIPTORS.close(fd);
    gone.complete(null);
  }

  public void signal(int signal, boolean wholeGroup) {
    if (!exit.isDone() || (wholeGroup && !gone.isDone())) {
      int result = PROCESSES.signal(wholeGroup ? -pid : pid, signal);
      if (result == -Errno.EPERM) {
        loop.report("a signal did not reach " + this, Errno.exception(-result, "kill"));
      } else if (result == 0
          && (signal == ProcessCalls.SIGTERM || signal == ProcessCalls.SIGKILL)) {
        if (reaped) {
          groupInterrupted = true;
        } else {
          interrupted = true;
        }
      }
    }
  }

  /**
   * Any thread, at the end of one of its outputs. Returns a future for why that was cut off, or for
   * null if it is whole. The kernel closes a process's descriptors before it tells how that ended,
   * so this waits if the child is on its way out, and not if it has only closed its output.
   */
  public CompletableFuture<@Nullable IOException> judgeOutput() {
    // A child that has left /proc has been reaped, so its exit is looked at last.
    boolean ending = interrupted || PROCESSES.isExiting(pid) || exit.isDone();
    return ending
        ? exit.handle(
            (status, _) ->
                isWhole(status)
                    ? null
                    : new IOException(
                        "the output of " + this + " was cut off, since it was killed"))
        : CompletableFuture.completedFuture(null);
  }

  /** A code alone says nothing, since grep and diff fail with all their output written. */
  private boolean isWhole(ProcessCalls.@Nullable Status status) {
    return status != null
        && status.signal() == 0
        && !groupInterrupted
        && (!interrupted || status.code() == 0);
  }

  /** A later call can bring the deadline forward. */
  public void terminate(long deadlineNanos) {
    if (gone.isDone()) {
      return;
    }
    if (!asked) { // many programs take a second SIGTERM as "now"
      asked = true;
      signal(ProcessCalls.SIGTERM, ownGroup);
    }
    awaitsGroup = ownGroup;
    if (deadlineNanos < force.deadline()) {
      loop.timers.set(force, deadlineNanos);
    }
  }

  public void kill() {
    if (ownGroup) {
      signal(ProcessCalls.SIGKILL, true);
    }
    signal(ProcessCalls.SIGKILL, false); // it may have left its group
    awaitsGroup = false;
    killedNanos = Math.min(killedNanos, Clock.now());
  }

  /** A child that has taken another user's rights cannot be killed, and must not be waited for. */
  private void killAndReap() {
    if (ownGroup) {
      PROCESSES.signal(-pid, ProcessCalls.SIGKILL);
    }
    if (reaped) {
      return;
    }
    int result = PROCESSES.signal(pid, ProcessCalls.SIGKILL);
    if (result == -Errno.EPERM) {
      exit.completeExceptionally(Errno.exception(-result, "kill " + this));
    } else {
      reap();
    }
  }

  @Override
  protected void onReady(int events) {
    if (!exit.isDone()) {
      loop.poller.setInterest(this, 0);
      reap();
      // Whoever has just heard of the exit may have posted a stop, for the rest of the group.
      if (!loop.post(this::lookForGroup)) {
        lookForGroup();
      }
    }
  }

  /**
   * Nothing tells of a group's end. Its id stays its own for as long as it has a member. As process
   * 1 or a subreaper we inherit its orphans, which stay members until they are reaped.
   */
  private void lookForGroup() {
    boolean hasOrphans = ownGroup && PROCESSES.reapGroup(pid);
    long now = Clock.now();
    boolean awaited =
        awaitsGroup
            ? PROCESSES.signal(-pid, 0) == 0
            : hasOrphans && killedNanos <= now && now - killedNanos < ORPHAN_NANOS;
    if (!awaited && !gone.isDone()) {
      release();
    }
    if (!gone.isDone() || (hasOrphans && !loop.isStopping())) {
      loop.timers.set(groupLook, now + (gone.isDone() ? ORPHAN_NANOS : GROUP_LOOK_NANOS));
    }
  }

  private void reap() {
    reaped = true;
    try {
      exit.complete(PROCESSES.reap(pid));
    } catch (IOException e) {
      exit.completeExceptionally(
          e); // other code has waited for it, or has had SIGCHLD ignored since
    }
  }

  private void release() {
    loop.timers.remove(force);
    loop.timers.remove(groupLook);
    loop.poller.close(this);
    gone.complete(null);
  }

  @Override
  protected boolean delaysShutdown() {
    return true;
  }

  @Override
  protected void drain() {
    terminate(Clock.NEVER);
  }

  @Override
  protected void stop() {
    killAndReap();
    release();
  }

  @Override
  public String toString() {
    return "process " + pid + " (" + program + ")";
  }
}
