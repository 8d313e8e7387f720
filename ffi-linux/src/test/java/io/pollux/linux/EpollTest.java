package io.pollux.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EpollTest {
  @Test
  void eventIsPackedOnX86Only() {
    assertThat(List.of(Epoll.eventBytes(Arch.X86_64), Epoll.tokenOffset(Arch.X86_64)))
        .containsExactly(12, 4);
    assertThat(List.of(Epoll.eventBytes(Arch.AARCH64), Epoll.tokenOffset(Arch.AARCH64)))
        .containsExactly(16, 8);
  }

  @Test
  void threeTokensComeBackIntactFromOneWait() throws Exception {
    List<Long> tokens = List.of(0x0123_4567_89ab_cdefL, -1L, Long.MIN_VALUE + 1);
    int[] fds = {EventFd.create(), EventFd.create(), EventFd.create()};
    try (Epoll epoll = new Epoll(8)) {
      for (int i = 0; i < 3; i++) {
        assertThat(epoll.add(fds[i], Epoll.EPOLLIN, tokens.get(i))).isZero();
        EventFd.signal(fds[i]);
      }
      assertThat(epoll.await(Epoll.FOREVER)).isEqualTo(3);
      assertThat(IntStream.range(0, 3).mapToObj(epoll::token))
          .containsExactlyInAnyOrderElementsOf(tokens);
      assertThat(IntStream.range(0, 3).map(epoll::events)).containsOnly(Epoll.EPOLLIN);
    } finally {
      IntStream.of(fds).forEach(Descriptors::close);
    }
  }

  @Test
  void millisecondTimeoutsRoundUpAndSaturate() {
    assertThat(Epoll.timeoutMillis(0)).isZero();
    assertThat(Epoll.timeoutMillis(1)).isEqualTo(1);
    assertThat(Epoll.timeoutMillis(1_000_001)).isEqualTo(2);
    assertThat(Epoll.timeoutMillis(Long.MAX_VALUE - 1)).isEqualTo(Integer.MAX_VALUE);
    assertThat(Epoll.timeoutMillis(Epoll.FOREVER)).isEqualTo(-1);
  }

  @Test
  void timerDescriptorTurnsReadableAndDisarmingClearsIt() throws Exception {
    int timer = TimerFd.create();
    try (Epoll epoll = new Epoll(1)) {
      epoll.add(timer, Epoll.EPOLLIN, 1);
      assertThat(TimerFd.arm(timer, 0)).isZero();
      assertThat(epoll.await(10_000_000_000L)).isEqualTo(1);
      assertThat(TimerFd.disarm(timer)).isZero();
      assertThat(epoll.await(0)).isZero();
      assertThat(Descriptors.readCounter(timer)).isEqualTo(-Errno.EAGAIN);
    } finally {
      Descriptors.close(timer);
    }
  }

  @Test
  void failedCallReturnsItsErrno() throws Exception {
    try (Epoll epoll = new Epoll(1)) {
      assertThat(epoll.add(-1, Epoll.EPOLLIN, 0)).isEqualTo(-Errno.EBADF);
    }
  }
}
