package io.corral.impl.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.Mode;
import io.corral.impl.coherence.Ask;
import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.Vouch;
import io.corral.impl.election.Ballot;
import io.corral.impl.election.Leader;
import io.corral.impl.election.Petition;
import io.corral.impl.election.Probe;
import io.corral.impl.election.Verdict;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.tier.PeerTier;
import io.corral.impl.value.CacheKey;
import io.vertx.core.buffer.Buffer;
import java.nio.BufferUnderflowException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class WireTest {
  @Property(seed = "1", tries = 100)
  void everyMessageComesBackAsItWasSent(
      @ForAll long a,
      @ForAll long b,
      @ForAll long[] scopes,
      @ForAll byte[] bytes,
      @ForAll @StringLength(max = 30) String text) {
    List<Object> messages =
        List.of(
            Records.at(a, new Stamp(a, b), scopes),
            new Notice.Drop(scopes),
            new Notice.Hello(),
            new Notice.Goodbye(),
            new Notice.Ended(scopes),
            new Notice.Outage(42),
            new Ask(new Stamp(a, b)),
            new Vouch(new Stamp(a, b), Records.at(b, new Stamp(b, a), scopes), List.of(a, b), a),
            new Ballot.Petitions(
                List.of(new Petition.Elect(a, b, a ^ b, ~a), new Petition.Release(a, b, ~a))),
            new Ballot.Fetch(new CacheKey("cache", (int) a, text), b),
            new Verdict.Leaders(List.of(new Leader(a, b, ~a, ~b), new Leader(b, ~a, a, b))),
            new PeerTier.Wanted(new CacheKey("cache", (int) a, text), b, (int) b),
            new PeerTier.Offer((int) a, bytes),
            new Verdict.Wait(),
            new Verdict.NotLeading(),
            new Verdict.Result(bytes, Map.of()),
            new Verdict.Result(bytes, Map.of("span", text, "code", "")),
            new Announcements.Named(text),
            new Announcements.Listening(),
            new Probe(List.of(new CacheKey("a", 1, text)), List.of(new CacheKey("b", 2, "k"))),
            new ModeTable(Map.of(text, new ModeTable.Setting(a, b, Mode.BYPASS))),
            new CacheDirectory.Declares(text),
            new Inquiries.Note(text),
            new Dispatch.Survey(text, (int) a),
            new Dispatch.Begin(
                a, a > b, new Errand(Errand.Verb.WARM, "cache", (int) b, List.of(text, "k"))),
            new Dispatch.Poll(a),
            new Dispatch.Pull(a, (int) b),
            new Dispatch.Abandon(a),
            new Receipt.Ability(a > b, a < b),
            new Receipt.Working(),
            new Receipt.Declined(),
            new Receipt.Unsuccessful(bytes),
            new Receipt.Ready(new Parcel.Label(text, "etag", a, a > b), (int) b, bytes),
            new Receipt.Piece(bytes),
            a > b);

    assertThat(messages.stream().<Class<?>>map(Object::getClass))
        .contains(Notice.class.getPermittedSubclasses())
        .contains(Ballot.class.getPermittedSubclasses())
        .contains(Dispatch.class.getPermittedSubclasses())
        .contains(Receipt.class.getPermittedSubclasses())
        .contains(Verdict.class.getPermittedSubclasses());
    for (Object message : messages) {
      Wire.Envelope read = Wire.read(Wire.write(b, message));
      assertThat(read.sender()).isEqualTo(b);
      assertThat(read.message())
          .hasSameClassAs(message)
          .usingRecursiveComparison()
          .isEqualTo(message);
    }
  }

  @Test
  void messageOfAnotherFormatOrWithAFalseLengthIsRefused() {
    Buffer message = Wire.write(1, new Notice.Drop(new long[] {7}));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Wire.read(message.copy().setByte(0, (byte) 2)));
    assertThatThrownBy(() -> Wire.read(message.setInt(10, Integer.MAX_VALUE)))
        .isInstanceOf(BufferUnderflowException.class);
  }

  @Test
  void leadersOfAReleasedArbiterAreNotKnownToFollowAVacancy() {
    Buffer message = Wire.write(1, new Verdict.Leaders(List.of(new Leader(2, 3, 4, 5))));
    String released =
        "0120"
            + "0000000000000001"
            + "00000001"
            + "0000000000000002"
            + "0000000000000003"
            + "0000000000000004";

    assertThat(HexFormat.of().formatHex(message.getBytes())).startsWith(released);
    assertThat(Wire.read(Buffer.buffer(HexFormat.of().parseHex(released))).message())
        .isEqualTo(new Verdict.Leaders(List.of(new Leader(2, 3, 4, 0))));
  }

  @Test
  void modeOfALaterReleaseIsPassedOverAndTheRestIsRead() {
    ModeTable.Setting known = new ModeTable.Setting(1, 1, Mode.NORMAL);
    ModeTable table =
        new ModeTable(Map.of("a", new ModeTable.Setting(2, 1, Mode.BYPASS), "b", known));
    String sent = Wire.write(1, table).toString("ISO-8859-1").replace("BYPASS", "SHADOW");

    assertThat(Wire.read(Buffer.buffer(sent, "ISO-8859-1")).message())
        .isEqualTo(new ModeTable(Map.of("b", known)));
  }
}
