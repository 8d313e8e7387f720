package io.pollux.core.internal.control;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadFactory;

/** Makes the threads that serve many users, or are started on behalf of another. */
public final class Threads {
  private Threads() {}

  /**
   * Returns a factory whose threads inherit no thread-local, since whoever starts one may be a
   * request with a user of its own. They do get the starter's context class loader.
   */
  public static ThreadFactory isolated(Thread.Builder builder) {
    ThreadFactory factory = builder.inheritInheritableThreadLocals(false).factory();
    return task -> {
      Thread thread = requireNonNull(factory.newThread(task));
      thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
      return thread;
    };
  }
}
