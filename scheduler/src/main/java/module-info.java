import org.jspecify.annotations.NullMarked;

/**
 * Servers and clients for any protocol of requests and replies. Start at {@link
 * io.pollux.scheduler.Scheduler}.
 */
@SuppressWarnings("module") // the module that the exports name is compiled later
@NullMarked
module io.pollux.scheduler {
  requires transitive io.pollux.core;
  requires static jdk.jfr;
  requires static org.jspecify;

  exports io.pollux.scheduler;
  exports io.pollux.scheduler.internal to
      io.pollux.http;
  exports io.pollux.scheduler.internal.balance to
      io.pollux.http;
  exports io.pollux.scheduler.internal.pool to
      io.pollux.http;
  exports io.pollux.scheduler.internal.server to
      io.pollux.http;
}
