package io.pollux.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.pollux.core.EventLoop;
import io.pollux.http.HttpHandler;
import io.pollux.http.Outcome;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A filter that writes a line in the combined format as each request ends. A thread of its own does
 * the writing. Should that fall 4 MiB behind, lines are {@linkplain #droppedLines dropped}, which
 * is reported. A log that is open when the program exits writes its last lines first.
 */
public final class AccessLog implements HttpHandler.Filter, AutoCloseable {
  /** The status that nginx made usual for a request that got no response. */
  private static final int UNANSWERED = 499;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US)
          .withZone(ZoneId.systemDefault());

  /** A target that hangs must not keep the program from exiting. */
  private static final Duration EXIT_WAIT_MAX = Duration.ofSeconds(5);

  private final LineQueue lines;
  private final OpenRequests requests = new OpenRequests();
  private final Thread atExit = new Thread(this::writeLastLines, "pollux-access-log-exit");

  private AccessLog(OutputStream target) {
    lines = LineQueue.start(target);
  }

  /**
   * Returns a log that appends to {@code file}. That is made if need be, as after it has been
   * renamed to rotate it.
   */
  public static AccessLog to(Path file) throws IOException {
    return to(new LogFile(file));
  }

  /**
   * Returns a log that writes to {@code target}, and closes it in the end. {@link System#out} and
   * {@link System#err} stay open.
   */
  public static AccessLog to(OutputStream target) {
    AccessLog log = new AccessLog(requireNonNull(target, "target"));
    try {
      Runtime.getRuntime().addShutdownHook(log.atExit);
    } catch (IllegalStateException _) {
      // The program is exiting already.
    }
    return log;
  }

  @Override
  public Reply handle(Request request, HttpHandler next) throws Exception {
    AtomicReference<Forwarded.Client> client =
        requireNonNullElseGet(
            request.attribute(Forwarded.WATCHED),
            () -> new AtomicReference<>(Forwarded.clientOf(request)));
    String before =
        " - - ["
            + TIME.format(Instant.now())
            + "] "
            + quote(
                request.method()
                    + " "
                    + request.prefix()
                    + request.target()
                    + " "
                    + request.version());
    String after = quote(request.header("Referer")) + " " + quote(request.header("User-Agent"));
    EventLoop loop = request.peer().loop();
    requests.add(
        request,
        request
            .ended()
            .thenAccept(
                outcome ->
                    lines.add(
                        addressOf(client) + before + " " + describe(outcome) + " " + after + "\n",
                        loop)));
    return next.handle(request.withAttribute(Forwarded.WATCHED, client));
  }

  private static String addressOf(AtomicReference<Forwarded.Client> client) {
    InetAddress address = requireNonNull(client.get()).address();
    return address == null ? "-" : address.getHostAddress();
  }

  private static String describe(Outcome outcome) {
    return (outcome.status() == 0 ? UNANSWERED : outcome.status())
        + " "
        + (outcome.bodyBytes() == 0 ? "-" : Long.toString(outcome.bodyBytes()));
  }

  /** Each character of a field is one byte as it was sent. */
  private static String quote(@Nullable String text) {
    StringBuilder quoted = new StringBuilder("\"");
    requireNonNullElse(text, "-")
        .chars()
        .forEach(
            it -> {
              if (it < ' ' || it > '~' || it == '"' || it == '\\') {
                quoted.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits((byte) it));
              } else {
                quoted.append((char) it);
              }
            });
    return quoted.append('"').toString();
  }

  /** Returns how many lines were lost to a slow or failing target. */
  public long droppedLines() {
    return lines.dropped();
  }

  private void writeLastLines() {
    awaitRequests();
    try {
      lines.awaitWritten(EXIT_WAIT_MAX);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void awaitRequests() {
    try {
      if (!EventLoop.inCallback()) {
        requests.awaitEnding();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Waits until the lines so far are written, with those of any server that is draining, and closes
   * the target.
   */
  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException _) {
      // The program is exiting, and the hook does no harm.
    }
    awaitRequests();
    try {
      lines.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
