package io.pollux.core;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.core.Peer.randomBytes;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.on;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Variant.class)
class SendFileTest extends SocketSuite {
  private final Probe probe = new Probe();
  private final byte[] content = randomBytes(6 * MIB);
  private Path file;

  @BeforeEach
  void writeFile() throws IOException {
    file = Files.write(directory.resolve("leak-checked.bin"), content);
  }

  @Test
  void rangesKeepTheirPlaceAmongOtherWrites() throws Exception {
    Peer peer = open(options -> smallBuffer(options).maxOutputBytes(MIB), probe);
    Callable<Boolean> writeAll =
        () ->
            probe.connection.write("<")
                && probe.connection.sendFile(file, 12_345, 3 * MIB)
                && probe.connection.sendFile(file, content.length, 0)
                && probe.connection.sendFile(file)
                && probe.connection.write(">");
    assertThat(writeAll.call()).isTrue();
    assertThat(probe.connection.isWritable()).isFalse();
    assertThat(on(loop(), writeAll)).isTrue();
    probe.connection.close();
    assertSleeps(loop());
    assertThat(on(loop(), loop().transport.pool::usedBytes)).isLessThan(MIB);
    for (int i = 0; i < 2; i++) {
      peer.expect(
          new Output()
              .write("<")
              .write(content, 12_345, 3 * MIB)
              .write(content)
              .write(">")
              .toByteArray());
    }
    peer.expectEnd();
  }

  @Test
  void fileThatShrinksFailsTheConnection() throws Exception {
    Peer peer = open(SocketSuite::smallBuffer, probe);
    probe.connection.sendFile(file);
    assertSleeps(loop());
    Files.write(file, new byte[0]);
    var _ = catchThrowable(peer.in::readAllBytes);
    probe.assertClosed(CloseReason.IO_FAILED);
    assertThat(probe.cause).hasMessageContainingAll(file.toString(), "shrank");
  }

  @Test
  void peerThatHasGoneFailsTheConnectionAndFreesTheFile() throws Exception {
    open(probe).hangUp();
    until("a send is refused", () -> !probe.connection.sendFile(file));
    probe.assertClosed(CloseReason.IO_FAILED);
  }

  @Test
  void wrongFileOrRangeThrowsAndWritesNothing() throws Exception {
    Peer peer = open(probe);
    Connection connection = probe.connection;
    assertThatThrownBy(() -> connection.sendFile(directory.resolve("missing")))
        .isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> connection.sendFile(directory))
        .hasMessageContaining("not a regular file");
    assertThatThrownBy(() -> connection.sendFile(file, 1, content.length))
        .isInstanceOf(EOFException.class);
    assertThatThrownBy(() -> connection.sendFile(file, -1, 1))
        .isInstanceOf(IllegalArgumentException.class);
    connection.sendFile(file, 0, 0);
    get(connection.flushed());
    connection.write("first");
    peer.expect("first");
  }

  @Test
  void tinyFilesMakeAConnectionUnwritableBeforeDescriptorsRunOut() throws Exception {
    Peer peer = open(probe);
    int sent =
        on(
            loop(),
            () -> {
              int count = 0;
              for (; count < 1000 && probe.connection.isWritable(); count++) {
                probe.connection.sendFile(file, count, 1);
              }
              return count;
            });
    assertThat(sent).isBetween(2, 64);
    peer.expect(Arrays.copyOf(content, sent));
    probe.awaitEvent("writable");
  }
}
