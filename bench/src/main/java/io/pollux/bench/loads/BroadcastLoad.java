package io.pollux.bench.loads;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.Input;
import io.pollux.core.Output;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * WebSockets in one room. The first sends some messages of 64 B, and sends again once every socket
 * has had them all. Each message at each socket counts as a reply.
 */
public record BroadcastLoad(int sockets, int burst) implements Load {
  private static final int WAVE = 100;
  private static final byte PING = (byte) 0x89;
  private static final String TEXT = "x".repeat(64);
  static final String HANDSHAKE =
      "GET / HTTP/1.1\r\nHost: bench\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
  private static final byte[] DELIVERED =
      new Output().writeByte(0x81).writeByte(64).write(TEXT).toByteArray();
  private static final byte[] SENT =
      new Output().writeByte(0x81).writeByte(0x80 | 64).writeInt(0).write(TEXT).toByteArray();

  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    Room room = new Room(tally);
    for (int i = 0; i < sockets; i++) {
      tally.expect();
      var _ =
          loop.connect(server, connection -> new Member(connection, room))
              .whenComplete((_, failure) -> tally.fail(failure));
      if (i % WAVE == WAVE - 1 || i == sockets - 1) {
        tally.awaitReady(loop);
      }
    }
    room.speak(burst);
  }

  @Override
  public boolean canPause() {
    return false;
  }

  private static final class Room {
    final Tally tally;
    final List<Connection> members = new ArrayList<>();
    int burst;
    int due;
    long sentNanos;

    Room(Tally tally) {
      this.tally = tally;
    }

    void speak(int messages) {
      burst = messages;
      due = messages * members.size();
      sentNanos = System.nanoTime();
      for (int i = 0; i < messages; i++) {
        members.getFirst().write(SENT);
      }
    }

    void onDelivered() {
      tally.reply(System.nanoTime() - sentNanos);
      if (--due == 0) {
        speak(burst);
      }
    }
  }

  private static final class Member implements ConnectionHandler {
    private final Connection connection;
    private final Room room;
    private boolean open;

    Member(Connection connection, Room room) {
      this.connection = connection;
      this.room = room;
      room.members.add(connection);
      connection.write(HANDSHAKE);
    }

    @Override
    public void onData(Input input) throws IOException {
      if (!open) {
        readHeadLine(input.readLine());
      } else if (input.peekByte(0) == PING) {
        answerPing(input);
      } else if (input.available() >= DELIVERED.length) {
        if (!Arrays.equals(input.readBytes(DELIVERED.length), DELIVERED)) {
          throw new IOException("a message is not the one that was sent");
        }
        room.onDelivered();
      }
    }

    /** A server pings a member that has only listened for a while. */
    private void answerPing(Input input) {
      if (input.available() >= 2 && input.available() >= 2 + input.peekByte(1)) {
        int length = input.readShort() & 0x7f;
        connection.write(
            new Output()
                .writeByte(0x8a)
                .writeByte(0x80 | length)
                .writeInt(0)
                .write(input.readBytes(length)));
      }
    }

    private void readHeadLine(@Nullable String line) throws IOException {
      if (line != null && line.startsWith("HTTP/") && !line.contains(" 101 ")) {
        throw new IOException("the server answered " + line);
      }
      if (line != null && line.isEmpty()) {
        open = true;
        room.tally.ready();
      }
    }

    @Override
    public void onShutdown(Connection closing) {
      closing.abort();
    }

    @Override
    public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
      room.tally.fail(new IOException(closed + " ended: " + reason, cause));
    }
  }
}
