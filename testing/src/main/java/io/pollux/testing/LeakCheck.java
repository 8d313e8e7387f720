package io.pollux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;

/**
 * Closes what a test has opened. It then fails the test on a leaked descriptor or thread, and on
 * any reported error that the test did not take.
 */
public class LeakCheck implements BeforeEachCallback, AfterEachCallback {
  public final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();

  private final Deque<AutoCloseable> toClose = new ConcurrentLinkedDeque<>();
  private final List<Thread> helpers = new CopyOnWriteArrayList<>();
  private List<String> descriptorsBefore;

  static {
    // The JDK keeps a socket from its first use, and pollers from its first virtual thread.
    try {
      SocketChannel.open().close();
      Thread.startVirtualThread(Thread::onSpinWait).join(); // a lambda would wait for this block
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    descriptorsBefore = descriptors();
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!toClose.isEmpty()) {
      toClose.pop().close();
    }
    for (Thread helper : helpers) {
      assertThat(helper.join(Duration.ofSeconds(Waits.PATIENCE_SECONDS)))
          .as("helper ended")
          .isTrue();
    }
    assertThat(errors).as("reported errors").isEmpty();
    assertThat(descriptors()).as("descriptors").containsExactlyElementsOf(descriptorsBefore);
    // A pool counts as ended a moment before its last thread has.
    Waits.until(
        "no thread is left",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("pollux-")));
  }

  public <T extends AutoCloseable> T closeLater(T resource) {
    toClose.push(resource);
    return resource;
  }

  /** Runs {@code work} on a thread that must have ended when the test has. */
  public Future<Void> inBackground(Executable work) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    helpers.add(
        Thread.ofPlatform()
            .start(
                () -> {
                  try {
                    work.execute();
                    done.complete(null);
                  } catch (Throwable thrown) {
                    done.completeExceptionally(thrown);
                  }
                }));
    return done;
  }

  /** Takes the next reported error. */
  public Throwable nextError() throws InterruptedException {
    return Waits.next(errors);
  }

  /** Lists the sockets, pipes, epoll, eventfd and io_uring descriptors, and the tests' files. */
  public static List<String> descriptors() throws IOException {
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      return links
          .map(LeakCheck::target)
          .filter(target -> target.matches("(socket|anon_inode|pipe):.*|.*leak-checked.*"))
          .sorted()
          .toList();
    }
  }

  private static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException _) {
      return "closed since it was listed";
    }
  }
}
