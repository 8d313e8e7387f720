package io.pollux.core.internal.watch;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.WATCHES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Operation;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import io.pollux.core.internal.sys.WatchCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** A watcher that reads one inotify descriptor on a loop, and gathers its changes into reports. */
public final class PathWatcher extends Operation {
  /** A report waits for no more quiet periods than this. */
  private static final int PERIODS_MAX = 10;

  /** As many as the kernel's queue holds by default. */
  private static final int PATHS_MAX = 16_384;

  private static final long RESCAN_NANOS_MIN = SECONDS.toNanos(1);
  private static final long RESCAN_NANOS_MAX = SECONDS.toNanos(60);

  private final Loop loop;
  private final List<Path> roots;
  private final WatchTable table;
  private final long quietNanos;
  private final BiConsumer<Set<Path>, Boolean> listener;
  private final Alarm due = Alarm.of(this::report);
  private final Alarm rescan = Alarm.of(this::scanAgain);
  private long rescanNanos = RESCAN_NANOS_MIN;
  private Set<Path> changed = new LinkedHashSet<>();
  private boolean overflowed;
  private long latestNanos = Clock.NEVER;
  private volatile boolean open = true;
  private boolean released;

  private PathWatcher(
      Loop loop,
      int fd,
      List<Path> roots,
      boolean trees,
      long quietNanos,
      BiConsumer<Set<Path>, Boolean> listener) {
    super(fd);
    this.loop = loop;
    this.roots = roots;
    this.quietNanos = quietNanos;
    this.listener = listener;
    table = new WatchTable(fd, roots, trees);
  }

  /** Any thread. Every change after its return is seen. */
  public static PathWatcher start(
      Loop loop,
      List<Path> roots,
      boolean trees,
      long quietNanos,
      BiConsumer<Set<Path>, Boolean> listener)
      throws IOException {
    int fd = WATCHES.create();
    Errno.check(
        fd,
        fd == -Errno.EMFILE
            ? "the limit fs.inotify.max_user_instances, or that of descriptors, has been reached"
            : "file watches need inotify_init1");
    try {
      PathWatcher watcher = new PathWatcher(loop, fd, roots, trees, quietNanos, listener);
      watcher.table.scan(_ -> {});
      if (loop.isStopping() || !loop.runOrPost(watcher::register)) {
        throw Loop.stopped();
      }
      return watcher;
    } catch (IOException | RuntimeException e) {
      DESCRIPTORS.close(fd);
      throw e;
    }
  }

  private void register() {
    try {
      if (open) {
        loop.poller.add(this, PollSet.READABLE);
      } else {
        stop();
      }
    } catch (IOException e) {
      stop();
      loop.report(this + " could not be started", e);
    }
  }

  @Override
  protected void onReady(int ready) {
    List<WatchCalls.Event> events = WATCHES.read(fd);
    if (events.stream().anyMatch(event -> (event.mask() & WatchCalls.IN_Q_OVERFLOW) != 0)) {
      noteOverflow();
    }
    try {
      table.apply(events, this::note);
    } catch (IOException e) {
      noteOverflow();
      loop.report(this + " misses changes for now", e);
      scanLater();
    }
  }

  private void scanLater() {
    if (!released && rescan.deadline() == Clock.NEVER) {
      loop.timers.set(rescan, Clock.now() + rescanNanos);
    }
  }

  private void scanAgain() {
    try {
      table.scan(this::note);
      rescanNanos = RESCAN_NANOS_MIN;
      noteOverflow();
    } catch (IOException _) {
      rescanNanos = Math.min(2 * rescanNanos, RESCAN_NANOS_MAX);
      scanLater();
    }
  }

  private void noteOverflow() {
    overflowed = true;
    changed = new LinkedHashSet<>(roots);
    schedule();
  }

  private void note(Path path) {
    if (!overflowed && changed.add(path) && changed.size() > PATHS_MAX) {
      noteOverflow();
    }
    schedule();
  }

  private void schedule() {
    long now = Clock.now();
    latestNanos =
        Math.min(
            latestNanos,
            Clock.plus(now, Math.min(quietNanos, Long.MAX_VALUE / PERIODS_MAX) * PERIODS_MAX));
    if (!released) {
      loop.timers.set(due, Math.min(latestNanos, Clock.plus(now, quietNanos)));
    }
  }

  private void report() {
    Set<Path> paths = Collections.unmodifiableSet(changed);
    boolean lost = overflowed;
    changed = new LinkedHashSet<>();
    overflowed = false;
    latestNanos = Clock.NEVER;
    if (open) {
      loop.runCallback("the handler of " + this, () -> listener.accept(paths, lost));
    }
  }

  /** Any thread. */
  public boolean isOpen() {
    return open;
  }

  /** Any thread. */
  public void close() {
    open = false;
    loop.runOrPost(this::stop);
  }

  @Override
  protected void stop() {
    open = false;
    if (!released) {
      released = true;
      loop.timers.remove(due);
      loop.timers.remove(rescan);
      loop.poller.close(this);
    }
  }

  @Override
  public String toString() {
    return "the watch on " + roots;
  }
}
