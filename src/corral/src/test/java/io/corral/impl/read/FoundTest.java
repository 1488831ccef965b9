package io.corral.impl.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.election.Verdict;
import java.nio.ByteBuffer;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a follower makes of its leader's reply, which may be of a later release. */
class FoundTest {
  @ParameterizedTest
  @EnumSource
  void failureKeepsItsCodeAndMessage(ErrorCode code) {
    byte[] reply =
        Found.write(new Found.Failed(new CorralException(code, "no luck"), Stamp.NONE), "").bytes();

    assertThat(failureIn(reply)).hasMessage("no luck").extracting("code").isEqualTo(code);
  }

  @Test
  void unknownCodeIsAFailedLoadThatNamesIt() {
    byte[] text = "THROTTLED try later".getBytes(UTF_8);
    ByteBuffer reply = ByteBuffer.allocate(17 + text.length).put(Found.FAILED);

    CorralException failure = failureIn(reply.putLong(1).putLong(2).put(text).array());

    assertThat(failure.code()).isEqualTo(ErrorCode.LOAD_FAILED);
    assertThat(failure).hasMessage("THROTTLED try later");
  }

  @Property(seed = "1")
  void replyThatIsNotUnderstoodIsNeverAValue(@ForAll byte[] reply) {
    assertThat(read(reply)).isNotInstanceOfAny(Found.Fetched.class, Found.Own.class);
  }

  private static CorralException failureIn(byte[] reply) {
    return ((Found.Failed) read(reply)).failure();
  }

  private static Found read(byte[] reply) {
    return Found.read(new Verdict.Result(reply, Map.of()), stored -> null);
  }
}
