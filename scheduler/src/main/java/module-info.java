import org.jspecify.annotations.NullMarked;

/**
 * Servers and clients for any protocol of requests and replies. Start at {@link
 * io.pollux.scheduler.Scheduler}.
 */
@NullMarked
module io.pollux.scheduler {
  requires transitive io.pollux.core;
  requires jdk.jfr;
  requires static org.jspecify;

  exports io.pollux.scheduler;
}
