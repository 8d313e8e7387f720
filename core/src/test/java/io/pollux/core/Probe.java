package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A handler for one connection that reads everything, records what it hears, and closes nothing.
 */
public class Probe implements ConnectionHandler, HandlerFactory {
  public final ByteArrayOutputStream received = new ByteArrayOutputStream();
  public final List<String> events = new CopyOnWriteArrayList<>();
  public final CompletableFuture<CloseReason> closed = new CompletableFuture<>();
  public volatile Connection connection;
  public volatile Throwable cause;

  public Probe() {}

  @Override
  public ConnectionHandler open(Connection opened) throws Exception {
    onOpen(opened);
    connection = opened;
    return this;
  }

  public void onOpen(Connection opened) {}

  @Override
  public void onData(Input input) throws Exception {
    assertThat(closed).isNotDone();
    received.writeBytes(input.readBytes());
  }

  @Override
  public void onEnd(Connection connection, Input unread) throws Exception {
    record("end");
  }

  @Override
  public void onWritable(Connection connection) throws Exception {
    record("writable");
  }

  @Override
  public void onShutdown(Connection connection) throws Exception {
    record("shutdown");
  }

  @Override
  public void onClose(Connection connection, CloseReason reason, Throwable cause) {
    record("close");
    assertThat(cause == null).isEqualTo(reason.equals(CloseReason.FINISHED));
    this.cause = cause;
    closed.complete(reason);
  }

  private void record(String event) {
    assertThat(closed).as("nothing follows onClose").isNotDone();
    assertThat(connection.loop().inLoop()).isTrue();
    events.add(event);
  }

  public Connection awaitOpen() throws Exception {
    Waits.until("the connection opens", () -> connection != null);
    return connection;
  }

  public void awaitEvent(String event) throws Exception {
    Waits.until(event + " is heard", () -> events.contains(event));
  }

  public void awaitText(String text) throws Exception {
    Waits.until(text + " arrives", () -> received.size() >= text.length());
    assertThat(received.toString(UTF_8)).isEqualTo(text);
  }

  public void assertClosed(CloseReason reason) throws Exception {
    assertThat(Waits.get(closed)).as("close reason, caused by %s", cause).isSameAs(reason);
  }
}
