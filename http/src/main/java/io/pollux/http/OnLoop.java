package io.pollux.http;

import io.pollux.core.Connection;
import io.pollux.core.EventLoop;
import java.util.concurrent.RejectedExecutionException;

/**
 * Gets a task to a connection's loop. If that has stopped, the connection has ended and needs none.
 */
final class OnLoop {
  private OnLoop() {}

  /** Returns false if the task will not run. */
  static boolean post(Connection connection, Runnable task) {
    return post(connection.loop(), task);
  }

  static boolean post(EventLoop loop, Runnable task) {
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException _) {
      return false;
    }
  }

  /** Like {@link #post}, but the loop's own thread runs the task at once. */
  static boolean run(EventLoop loop, Runnable task) {
    if (!loop.inLoop()) {
      return post(loop, task);
    }
    task.run();
    return true;
  }
}
