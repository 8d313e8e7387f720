package io.pollux.core.internal.poller;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SYSTEM;

import io.pollux.core.internal.sys.IoBuffer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One event loop: {@link #turn} is the whole of it. */
public final class Loop {

  private static final ThreadLocal<Boolean> RUNNING_HERE = ThreadLocal.withInitial(() -> false);

  private enum State {
    OPEN,
    /** Nothing is accepted, and connections are finishing. */
    DRAINING,
    /** Whatever is left is being ended, and nothing new can start. */
    STOPPING,
    TERMINATED
  }

  public final TimerHeap timers = new TimerHeap();
  public final Resources resources = new Resources(timers);
  public final Hooks idleHooks = new Hooks(this, "an idle hook");
  public final Hooks prepareHooks = new Hooks(this, "a prepare hook");
  public final Hooks checkHooks = new Hooks(this, "a check hook");
  public final JobQueue flushes = new JobQueue(Integer.MAX_VALUE, this::onWork);
  public final JobQueue immediates;
  public final JobQueue closes;
  public final Poller poller;
  public final Ownership ownership;
  public final int budget;

  public final TaskQueue tasks = new TaskQueue();
  public final LoopMetrics metrics = new LoopMetrics();
  public final Attendance attendance = new Attendance(this);

  @SuppressWarnings("UnnecessaryLambda") // a method reference would be allocated on every turn
  private final Consumer<Runnable> taskRunner = task -> runCallback("a task", task);

  private final JobQueue cleanUps = new JobQueue(Integer.MAX_VALUE, () -> {});
  private final CompletableFuture<Void> termination = new CompletableFuture<>();
  private final Wakeup wakeup;

  private final BiConsumer<String, Throwable> errorHandler;

  private final AtomicLong errorCount = new AtomicLong();
  private final AtomicLong mappedBytes = new AtomicLong();
  private volatile State state = State.OPEN;
  private volatile @Nullable Throwable fault;
  private @Nullable Runnable onDrained;
  private @Nullable Backend backend;
  private volatile @Nullable Thread runner;
  private boolean returnRequested;
  private boolean terminationRequested;
  private long nowNanos = Clock.now();

  /** Any thread. The budget is the most items that one phase of a turn takes. */
  public Loop(Thread owner, int budget, BiConsumer<String, Throwable> errorHandler)
      throws IOException {
    this.budget = budget;
    this.errorHandler = errorHandler;
    HeapReserve.fill();
    ownership = new Ownership(owner);
    immediates = new JobQueue(budget, this::onWork);
    closes = new JobQueue(budget, this::onWork);
    poller = new Poller(resources, budget);
    try {
      wakeup = new Wakeup(poller, this::runTasks);
    } catch (IOException e) {
      poller.close();
      throw e;
    }
  }

  /** Runs turns until nothing is alive, a return is requested, or the deadline has passed. */
  public void run(long deadlineNanos, boolean oneTurn) {
    if (isRunning()) {
      throw new IllegalStateException("the loop cannot be run from one of its own callbacks");
    }
    if (state == State.TERMINATED) {
      return;
    }
    boolean outerLoopRuns = RUNNING_HERE.get();
    RUNNING_HERE.set(true);
    nowNanos = Clock.now();
    attendance.onRun(nowNanos);
    runner = Thread.currentThread();
    if (backend != null) {
      backend.beforeTurns();
    }
    metrics.begin(nowNanos);
    try {
      runTurns(deadlineNanos, oneTurn);
    } catch (RuntimeException | Error fatal) {
      terminate(fatal); // callbacks are guarded, so this is a fault in the loop or in the JVM
      throw fatal;
    } finally {
      returnRequested = false;
      leaveToHost();
      long endNanos = Clock.now();
      metrics.end(endNanos);
      attendance.onReturn(endNanos);
      runner = null;
      RUNNING_HERE.set(outerLoopRuns);
    }
  }

  private void runTurns(long deadlineNanos, boolean oneTurn) {
    Object calls = SYSTEM.beginCalls();
    try {
      do {
        turn(deadlineNanos, oneTurn);
      } while (!oneTurn && !mustReturn() && nowNanos < deadlineNanos);
      if (terminationRequested) {
        terminate(null);
      }
    } finally {
      SYSTEM.endCalls(calls);
    }
  }

  private void turn(long deadlineNanos, boolean onlyTurn) {
    boolean worked = runTasks();
    idleHooks.run();
    prepareHooks.run();
    worked |= flushes.run();

    // A turn that has already done something does not sleep: its caller may be waiting for that.
    int ready = await(worked ? 0 : Math.min(deadlineNanos, nextWorkNanos()), onlyTurn);
    long polledNanos = nowNanos;
    poller.dispatch(ready);
    flushes.run();

    checkHooks.run();
    immediates.run();
    closes.run();

    nowNanos = Clock.now();
    // A timeout that fell due since the poll waits for the next: what it awaits may have come too.
    timers.fireDue(polledNanos, budget);
    flushes.run();
    reportIfDrained();
  }

  private boolean runTasks() {
    return tasks.run(budget, taskRunner);
  }

  /** Returns when the loop next has something to do, apart from I/O and posted tasks. */
  private long nextWorkNanos() {
    return mustReturn() || hasJobs() || !idleHooks.isEmpty() ? 0 : timers.nextDeadline();
  }

  private int await(long untilNanos, boolean onlyTurn) {
    long now = Clock.now();
    metrics.end(now);
    long timeoutNanos = 0;
    if (untilNanos > nowNanos) {
      wakeup.beforeSleep();
      if (!tasks.isEmpty()) {
        wakeup.signal(); // its poster found the loop awake; this way it still runs in this turn
      }
      timeoutNanos = timeoutUntil(untilNanos, now);
    }
    int ready = poller.await(timeoutNanos);
    while (ready < 0 && onlyTurn && timeoutNanos > 0) { // a signal is not the promised event
      timeoutNanos = timeoutUntil(untilNanos, Clock.now());
      ready = poller.await(timeoutNanos);
    }
    wakeup.afterSleep();
    nowNanos = Clock.now();
    metrics.begin(nowNanos);
    return Math.max(0, ready);
  }

  private static long timeoutUntil(long untilNanos, long now) {
    return untilNanos == Clock.NEVER ? Clock.NEVER : Math.max(0, untilNanos - now);
  }

  private boolean mustReturn() {
    return returnRequested || terminationRequested || !isAlive();
  }

  private boolean hasJobs() {
    return !flushes.isEmpty() || !immediates.isEmpty() || !closes.isEmpty();
  }

  public boolean isAlive() {
    return resources.anyReferenced() || state == State.DRAINING || hasJobs() || !tasks.isEmpty();
  }

  public boolean isRunning() {
    return runner != null;
  }

  @Nullable Thread runner() {
    return runner;
  }

  /** Returns native memory that is freed when the loop terminates. */
  public IoBuffer allocate(int size) throws IOException {
    IoBuffer memory = SYSTEM.allocate(size);
    mappedBytes.addAndGet(size);
    onTermination(
        () -> {
          memory.close();
          mappedBytes.addAndGet(-size);
        });
    return memory;
  }

  /** Any thread. */
  public long mappedBytes() {
    return mappedBytes.get();
  }

  /** Returns the time at which this turn's wait ended or its timers began. */
  public long nowNanos() {
    return nowNanos;
  }

  /** Makes {@link #run} return after the current turn. */
  public void requestReturn() {
    returnRequested = true;
    onWork();
  }

  // Hosts

  /** Returns the epoll descriptor, which from now on is readable whenever there is work. */
  public int openBackend() throws IOException {
    requireNotStopping();
    if (backend == null) {
      Backend opened = new Backend(poller, wakeup, timers);
      backend = opened;
      poller.onEmbedded();
      attendance.onEmbedded();
      timers.onFirstChanged = opened::onNextDeadlineChanged;
      onTermination(() -> DESCRIPTORS.close(opened.fd));
      if (!isRunning()) {
        leaveToHost();
      }
    }
    return poller.fd();
  }

  /** Returns when a turn is next needed, apart from I/O: {@link Clock#NEVER} if none is. */
  public long nextTurnNanos() {
    return hasWorkNow() ? 0 : timers.nextDeadline();
  }

  private boolean hasWorkNow() {
    return returnRequested || hasJobs() || !idleHooks.isEmpty() || !tasks.isEmpty();
  }

  private void leaveToHost() {
    if (backend != null && !isStopping()) {
      backend.afterTurns();
      if (hasWorkNow()) {
        backend.onWork();
      }
    }
  }

  void onWork() {
    if (backend != null) {
      backend.onWork();
    }
  }

  // Threads

  /** Any thread. */
  public boolean isOwner() {
    return ownership.isCallers();
  }

  /** Any thread. Returns whether the caller is inside a callback of any loop. */
  public static boolean isInCallback() {
    // The first test spares each virtual thread that waits for a future a map of thread-locals.
    return !Thread.currentThread().isVirtual() && RUNNING_HERE.get();
  }

  public void requireOwner(String call) {
    if (!isOwner()) {
      throw new IllegalStateException(
          "%s must be called on the loop's own thread, %s, not on \"%s\": use loop.execute"
              .formatted(call, ownership.describe(), Thread.currentThread().getName()));
    }
  }

  /** Any thread. Returns true if the task will run, and false if the loop has stopped. */
  public boolean post(Runnable task) {
    if (!tasks.offer(task)) {
      return false;
    }
    wakeup.signal();
    return true;
  }

  /** Any thread. Like {@link #post}, but the owner runs the action at once: it runs no callback. */
  public boolean runOrPost(Runnable action) {
    if (!isOwner()) {
      return post(action);
    }
    action.run();
    return true;
  }

  // Errors

  /** Runs user code, and reports whatever it throws. */
  public void runCallback(String description, Runnable callback) {
    try {
      callback.run();
    } catch (Throwable thrown) {
      report(description + " threw an exception", thrown);
    }
  }

  /** Any thread. */
  public long errorCount() {
    return errorCount.get();
  }

  /** Any thread. Returns what the loop died of, if it did. */
  public @Nullable Throwable fault() {
    return fault;
  }

  /** Any thread. */
  public void report(String what, Throwable cause) {
    errorCount.incrementAndGet();
    try {
      errorHandler.accept(what, cause);
    } catch (Throwable thrown) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
    }
  }

  /** Any thread. Has the default log count an error that comes too often to be reported. */
  public void leaveOut(String what) {
    if (errorHandler instanceof ErrorLog log) {
      log.leaveOut(what);
    }
  }

  // Ending

  /** Any thread. */
  public void requireNotStopping() {
    if (isStopping()) {
      throw stopped();
    }
  }

  public static RejectedExecutionException stopped() {
    return new RejectedExecutionException("the loop has stopped");
  }

  /** Any thread. */
  public boolean isStopping() {
    return state.compareTo(State.STOPPING) >= 0;
  }

  /** Any thread. Returns whether the loop is draining, or further along. */
  public boolean isShuttingDown() {
    return state != State.OPEN;
  }

  /** Any thread. Completes once the loop has given back all it held. Not for users' hands. */
  public CompletableFuture<Void> termination() {
    return termination;
  }

  /** Adds an action for when nothing is open any more. */
  public void onTermination(Runnable cleanUp) {
    cleanUps.add(cleanUp);
  }

  void drain() {
    if (state == State.OPEN) {
      state = State.DRAINING;
      resources.forEach(Resource::drain);
    }
  }

  void whenDrained(Runnable action) {
    onDrained = action;
  }

  private void reportIfDrained() {
    Runnable action = onDrained;
    if (action != null && !resources.anyDelaysShutdown()) {
      onDrained = null;
      action.run();
    }
  }

  void requestTermination() {
    terminationRequested = true;
  }

  /** Ends everything now. Any thread may call this on a loop that will never be run. */
  public void terminate(@Nullable Throwable failure) {
    if (isStopping()) {
      return;
    }
    fault = failure;
    state = State.STOPPING;
    try {
      if (failure != null) {
        HeapReserve.releaseForClosing();
        resources.stopAll(Resource::holdsPort); // first, so that nobody waits on a dead process
      }
      endAll(failure != null);
    } finally {
      try {
        cleanUps.run();
        wakeup.close();
        poller.close();
        if (errorHandler instanceof ErrorLog log) {
          runCallback("the log", log::logCounts);
        }
      } finally {
        state = State.TERMINATED;
        if (failure == null) {
          termination.complete(null);
        } else {
          HeapReserve.releaseForTelling();
          termination.completeExceptionally(failure);
        }
      }
    }
  }

  private void endAll(boolean failed) {
    if (failed) {
      resources.stopAll(Resource::delaysShutdown); // their buffers may be what filled the heap
    }
    tasks.close(taskRunner);
    if (!failed) {
      flushes.run();
    }
    resources.forEach(Resource::stop);
    while (hasJobs()) {
      if (failed) {
        flushes.clear(); // a batch that was cut off in the middle would be sent twice
      }
      flushes.run();
      immediates.run();
      closes.run();
    }
  }
}
