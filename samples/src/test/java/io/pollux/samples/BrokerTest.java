package io.pollux.samples;

import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Output;
import io.pollux.testing.Client;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Program;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BrokerTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();

  private int port;

  private record Member(DataInputStream in, DataOutputStream out) {
    Member send(int id, String text) throws IOException {
      out.write(new Output().writeInt(id).writeInt(text.length()).write(text).toByteArray());
      return this;
    }

    String next() throws IOException {
      return in.readInt() + ":" + new String(in.readNBytes(in.readInt()), UTF_8);
    }
  }

  @BeforeEach
  void start() throws Exception {
    port = leaks.closeLater(Program.sample("broker --port 0")).awaitPort();
  }

  private Member join() throws IOException {
    Socket socket = leaks.closeLater(Client.connect(port)).socket();
    return new Member(
        new DataInputStream(socket.getInputStream()),
        new DataOutputStream(socket.getOutputStream()));
  }

  private Member subscriber(String topic) throws IOException {
    Member member = join().send(1, "SUB " + topic);
    assertThat(member.next()).isEqualTo("1:OK");
    return member;
  }

  @Test
  void repliesOvertakeABlockedCall() throws Exception {
    Member member = join().send(1, "SLEEP 9999").send(2, "SLEEP 0");
    assertThat(member.next()).isEqualTo("2:OK");
    assertThat(member.send(3, "SLEEP long").next()).startsWith("3:ERR");
    assertThat(member.send(4, "PUB nobody hello").next()).isEqualTo("4:OK 0");
  }

  @Test
  void oneSubscriberThatStopsReadingCostsTheOthersNothing() throws Exception {
    List<Member> readers = new ArrayList<>();
    for (int i = 0; i < 999; i++) {
      readers.add(subscriber("news"));
    }
    Member stuck = subscriber("bulk").send(2, "SUB news");
    assertThat(stuck.next()).isEqualTo("2:OK");
    Member publisher = join();
    assertThat(publisher.send(1, "PUB news first").next()).isEqualTo("1:OK 1000");

    String bulk = "PUB bulk " + "x".repeat(60_000);
    until("the stuck one is dropped", () -> publisher.send(2, bulk).next().equals("2:OK 0"));

    assertThat(publisher.send(3, "PUB news second").next()).isEqualTo("3:OK 999");
    for (Member reader : readers) {
      assertThat(List.of(reader.next(), reader.next()))
          .containsExactly("0:news first", "0:news second");
    }
  }
}
