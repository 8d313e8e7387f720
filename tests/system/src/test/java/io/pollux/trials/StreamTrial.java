package io.pollux.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ClientTls;
import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.Input;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.Payload;
import io.pollux.core.ServerTls;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Clients that send pieces and files to an echo server, and sometimes through a pipe. */
final class StreamTrial {
  private final Trial trial;
  private final Path file;
  private final byte[] fileContent;
  private final List<End> ends = new ArrayList<>();
  private final List<byte[]> scripts = new ArrayList<>();

  StreamTrial(Trial trial, Path file, byte[] fileContent) {
    this.trial = trial;
    this.file = file;
    this.fileContent = fileContent;
  }

  /** Without TLS, both settings are null. */
  void run(ServerTls serverTls, ClientTls clientTls) throws IOException {
    ConnectionOptions.Builder serving = trial.options();
    ConnectionOptions.Builder dialling = trial.options();
    if (serverTls != null) {
      serving.tls(serverTls);
      dialling.tls(clientTls);
    }
    Listener echo =
        trial.loop.listen(
            Trial.ANY_PORT,
            ListenerOptions.builder().connections(serving.build()).build(),
            connection -> new End(connection, true));
    Listener front =
        trial.random.nextInt(3) == 0
            ? trial.loop.listen(Trial.ANY_PORT, connection -> tunnel(connection, echo))
            : echo;
    trial.beginFaults();
    List<CompletableFuture<Void>> clients = new ArrayList<>();
    for (int i = trial.random.nextInt(serverTls == null ? 6 : 3); i >= 0; i--) {
      clients.add(
          trial
              .loop
              .connect(
                  new InetSocketAddress("localhost", front.port()), dialling.build(), this::speak)
              .thenCompose(Connection::closed));
    }
    trial.runUntil("every client ends", () -> clients.stream().allMatch(CompletableFuture::isDone));
    trial.finish();
    ends.forEach(End::check);
    if (!trial.mayFail()) {
      clients.forEach(CompletableFuture::join);
    }
  }

  private ConnectionHandler tunnel(Connection near, Listener to) {
    near.pause();
    var _ =
        trial
            .loop
            .connect(to.address(), _ -> _ -> {})
            .thenCompose(far -> Connection.pipe(near, far))
            .exceptionally(
                _ -> {
                  near.abort();
                  return null;
                });
    return _ -> {};
  }

  /** Each stream begins with the number of its script. */
  private ConnectionHandler speak(Connection connection) {
    ByteArrayOutputStream script = new ByteArrayOutputStream();
    script.write(scripts.size());
    connection.write(script.toByteArray());
    for (int i = trial.random.nextInt(5); i > 0; i--) {
      script.writeBytes(writePiece(connection));
    }
    scripts.add(script.toByteArray());
    connection.shutdownOutput();
    End end = new End(connection, false);
    end.script = scripts.getLast();
    return end;
  }

  private byte[] writePiece(Connection connection) {
    byte[] piece = trial.bytes(0);
    int kind = trial.random.nextInt(3);
    if (kind > 0) {
      var _ = kind == 1 ? connection.write(piece) : connection.write(Payload.of(piece));
      return piece;
    }
    int position = trial.random.nextInt(fileContent.length - piece.length);
    try {
      connection.sendFile(file, position, piece.length);
      return Arrays.copyOfRange(fileContent, position, position + piece.length);
    } catch (IOException _) {
      return new byte[0]; // it could not be opened, and nothing was written
    }
  }

  private final class End implements ConnectionHandler {
    private final Connection connection;
    private final boolean echoes;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final List<Object> events = new ArrayList<>();
    private byte[] script = {};

    End(Connection connection, boolean echoes) {
      this.connection = connection;
      this.echoes = echoes;
      ends.add(this);
    }

    @Override
    public void onData(Input input) {
      assertThat(events).as("events before data").isEmpty();
      int length =
          trial.random.nextInt(4) == 0
              ? 1 + trial.random.nextInt(input.available())
              : input.available();
      if (echoes && received.size() == 0) {
        script = scripts.get(input.peekByte(0));
      }
      if (echoes && trial.random.nextBoolean()) {
        for (int i = 0; i < length; i++) {
          received.write(input.peekByte(i));
        }
        connection.write(input, length);
        return;
      }
      byte[] piece = input.readBytes(length);
      received.writeBytes(piece);
      if (echoes) {
        connection.write(piece);
      }
    }

    @Override
    public void onEnd(Connection ended, Input unread) {
      events.add("end");
      ended.close();
    }

    @Override
    public void onClose(Connection closed, CloseReason reason, Throwable cause) {
      events.add(reason);
    }

    /** A stream that ended cleanly is whole, whatever else has failed. */
    void check() {
      Trial.assertPrefix(received, script);
      assertThat(events.getLast()).isInstanceOf(CloseReason.class);
      assertThat(events.subList(0, events.size() - 1)).isIn(List.of(), List.of("end"));
      if (events.contains("end")) {
        assertThat(received.size()).as("bytes before a clean end").isEqualTo(script.length);
      }
    }
  }
}
