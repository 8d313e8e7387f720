package io.pollux.samples.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message of PostgreSQL's protocol.
 *
 * @param type a letter, or {@link #UNTYPED}
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
record PgMessage(char type, byte[] body) {
  /** What opens a connection has no letter. */
  static final char UNTYPED = 0;

  /** The server answers it with a letter alone. */
  static final PgMessage TLS_REQUEST =
      new PgMessage(UNTYPED, ByteBuffer.allocate(4).putInt(80877103).array());

  static PgMessage of(char type, String body) {
    return new PgMessage(type, body.getBytes(UTF_8));
  }

  String textFrom(int offset) {
    return new String(body, offset, body.length - offset, UTF_8);
  }

  /** Returns this, unless it is an error. */
  PgMessage orThrow() throws IOException {
    if (type == 'E') {
      throw new IOException(
          Stream.of(textFrom(0).split("\0"))
              .filter(field -> field.startsWith("M"))
              .map(field -> field.substring(1))
              .collect(Collectors.joining()));
    }
    return this;
  }

  /** A letter, a length that counts itself, and a body. */
  static final class Frames implements Codec<PgMessage, PgMessage> {
    private boolean askedForTls;

    @Override
    public @Nullable PgMessage decode(Input input) throws ProtocolException {
      if (askedForTls) {
        askedForTls = false;
        return new PgMessage((char) input.readByte(), new byte[0]);
      }
      if (input.available() < 5 || input.available() <= input.peekInt(1)) {
        return null;
      }
      char type = (char) input.readByte();
      int length = input.readInt();
      if (length < 4) {
        throw new ProtocolException("a message's length is " + length);
      }
      return new PgMessage(type, input.readBytes(length - 4));
    }

    @Override
    public void encode(PgMessage message, Output output) {
      askedForTls = message.equals(TLS_REQUEST);
      if (message.type != UNTYPED) {
        output.writeByte(message.type);
      }
      output.writeInt(message.body.length + 4).write(message.body);
    }
  }
}
