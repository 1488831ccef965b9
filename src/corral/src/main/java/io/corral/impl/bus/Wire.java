package io.corral.impl.bus;

import static java.util.Objects.requireNonNull;

import io.corral.impl.changes.Barriers;
import io.corral.impl.changes.StreamState;
import io.corral.impl.coherence.Ask;
import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Vouch;
import io.corral.impl.election.Ballot;
import io.corral.impl.election.Probe;
import io.corral.impl.election.Verdict;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.tier.PeerTier;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Messages between nodes as bytes: the format (1), the kind, the sender's id, then the fields in
 * the order of the record's components. Arrays and texts start with their length. Notes are pairs
 * of texts that fill the rest of a message, where a node that knows of none does not look.
 */
final class Wire {
  private static final byte FORMAT = 1;

  /** A message and who sent it. */
  record Envelope(long sender, Object message) {}

  private record MessageKind<M>(
      int code, Class<M> type, BiConsumer<M, WireOut> writer, Function<WireIn, M> reader) {
    void write(Object message, WireOut out) {
      writer.accept(type.cast(message), out);
    }
  }

  private static final List<MessageKind<?>> KINDS =
      List.of(
          new MessageKind<>(1, Records.class, (m, out) -> out.records(m), WireIn::records),
          new MessageKind<>(
              2,
              Notice.Drop.class,
              (m, out) -> out.numbers(m.scopes()),
              in -> new Notice.Drop(in.numbers())),
          new MessageKind<>(3, Notice.Hello.class, (m, out) -> {}, in -> new Notice.Hello()),
          new MessageKind<>(4, Notice.Goodbye.class, (m, out) -> {}, in -> new Notice.Goodbye()),
          new MessageKind<>(
              5, Ask.class, (m, out) -> out.stamp(m.position()), in -> new Ask(in.stamp())),
          new MessageKind<>(
              6,
              Vouch.class,
              (m, out) ->
                  out.stamp(m.position())
                      .records(m.missing())
                      .each(m.members(), out::number)
                      .number(m.version()),
              in -> new Vouch(in.stamp(), in.records(), in.each(in::number), in.number())),
          new MessageKind<>(
              7,
              Notice.Ended.class,
              (m, out) -> out.numbers(m.epochs()),
              in -> new Notice.Ended(in.numbers())),
          new MessageKind<>(
              8,
              Notice.Outage.class,
              (m, out) -> out.number(m.ago()),
              in -> new Notice.Outage(in.number())),
          new MessageKind<>(
              16,
              Ballot.Petitions.class,
              (m, out) -> out.each(m.all(), out::petition),
              in -> new Ballot.Petitions(in.each(in::petition))),
          new MessageKind<>(
              18,
              Ballot.Fetch.class,
              (m, out) -> out.key(m.key()).number(m.ticket()),
              in -> new Ballot.Fetch(in.key(), in.number())),
          new MessageKind<>(
              19,
              Probe.class,
              (m, out) -> out.each(m.path(), out::key).each(m.next(), out::key),
              in -> new Probe(in.each(in::key), in.each(in::key))),
          new MessageKind<>(
              20,
              PeerTier.Wanted.class,
              (m, out) -> out.key(m.key()).number(m.epoch()).number(m.mostBytes()),
              in -> new PeerTier.Wanted(in.key(), in.number(), (int) in.number())),
          new MessageKind<>(
              32,
              Verdict.Leaders.class,
              (m, out) -> out.leaders(m.all()),
              in -> new Verdict.Leaders(in.leaders())),
          new MessageKind<>(33, Verdict.Wait.class, (m, out) -> {}, in -> new Verdict.Wait()),
          new MessageKind<>(
              34, Verdict.NotLeading.class, (m, out) -> {}, in -> new Verdict.NotLeading()),
          new MessageKind<>(
              35,
              Verdict.Result.class,
              (m, out) -> out.bytes(m.bytes()).notes(m.notes()),
              in -> new Verdict.Result(in.bytes(), in.notes())),
          new MessageKind<>(
              36,
              PeerTier.Offer.class,
              (m, out) -> out.number(m.size()).bytes(m.entry()),
              in -> new PeerTier.Offer((int) in.number(), in.bytes())),
          new MessageKind<>(
              48,
              CacheDirectory.Declares.class,
              (m, out) -> out.text(m.cache()),
              in -> new CacheDirectory.Declares(in.text())),
          new MessageKind<>(49, Boolean.class, (m, out) -> out.flag(m), WireIn::flag),
          new MessageKind<>(
              50,
              Inquiries.Note.class,
              (m, out) -> out.text(m.json()),
              in -> new Inquiries.Note(in.text())),
          new MessageKind<>(
              51,
              Announcements.Named.class,
              (m, out) -> out.text(m.json()),
              in -> new Announcements.Named(in.text())),
          new MessageKind<>(
              52,
              Announcements.Listening.class,
              (m, out) -> {},
              in -> new Announcements.Listening()),
          new MessageKind<>(64, ModeTable.class, (m, out) -> out.modes(m), WireIn::modes),
          new MessageKind<>(
              65, StreamState.class, (m, out) -> out.text(m.name()).text(m.text()), WireIn::stream),
          new MessageKind<>(
              66,
              Barriers.Passage.class,
              (m, out) -> out.text(m.stream()).numbers(m.parts()),
              in -> new Barriers.Passage(in.text(), in.numbers())),
          new MessageKind<>(
              80,
              Dispatch.Survey.class,
              (m, out) -> out.text(m.cache()).number(m.version()),
              in -> new Dispatch.Survey(in.text(), (int) in.number())),
          new MessageKind<>(
              81,
              Dispatch.Begin.class,
              (m, out) -> out.number(m.number()).flag(m.needsLoader()).errand(m.errand()),
              in -> new Dispatch.Begin(in.number(), in.flag(), in.errand())),
          new MessageKind<>(
              82,
              Dispatch.Poll.class,
              (m, out) -> out.number(m.number()),
              in -> new Dispatch.Poll(in.number())),
          new MessageKind<>(
              83,
              Dispatch.Pull.class,
              (m, out) -> out.number(m.number()).number(m.from()),
              in -> new Dispatch.Pull(in.number(), (int) in.number())),
          new MessageKind<>(
              84,
              Dispatch.Abandon.class,
              (m, out) -> out.number(m.number()),
              in -> new Dispatch.Abandon(in.number())),
          new MessageKind<>(
              96,
              Receipt.Ability.class,
              (m, out) -> out.flag(m.declares()).flag(m.loads()),
              in -> new Receipt.Ability(in.flag(), in.flag())),
          new MessageKind<>(97, Receipt.Working.class, (m, out) -> {}, in -> new Receipt.Working()),
          new MessageKind<>(
              98, Receipt.Declined.class, (m, out) -> {}, in -> new Receipt.Declined()),
          new MessageKind<>(
              99,
              Receipt.Unsuccessful.class,
              (m, out) -> out.bytes(m.failure()),
              in -> new Receipt.Unsuccessful(in.bytes())),
          new MessageKind<>(
              100,
              Receipt.Ready.class,
              (m, out) -> out.label(m.label()).number(m.size()).bytes(m.small()),
              in -> new Receipt.Ready(in.label(), (int) in.number(), in.bytes())),
          new MessageKind<>(
              101,
              Receipt.Piece.class,
              (m, out) -> out.bytes(m.bytes()),
              in -> new Receipt.Piece(in.bytes())));

  private static final Map<Class<?>, MessageKind<?>> BY_TYPE =
      KINDS.stream().collect(Collectors.toUnmodifiableMap(MessageKind::type, kind -> kind));
  private static final Map<Integer, MessageKind<?>> BY_CODE =
      KINDS.stream().collect(Collectors.toUnmodifiableMap(MessageKind::code, kind -> kind));

  private Wire() {}

  static Buffer write(long sender, Object message) {
    MessageKind<?> kind = requireNonNull(BY_TYPE.get(message.getClass()));
    Buffer buffer = Buffer.buffer(64).appendByte(FORMAT).appendByte((byte) kind.code);
    kind.write(message, new WireOut(buffer).number(sender));
    return buffer;
  }

  /** Throws if the bytes are of another format, or of none. */
  static Envelope read(Buffer bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes.getBytes());
    MessageKind<?> kind = buffer.get() == FORMAT ? BY_CODE.get((int) buffer.get()) : null;
    if (kind == null) {
      throw unknownFormat();
    }
    return new Envelope(buffer.getLong(), kind.reader.apply(new WireIn(buffer)));
  }

  static IllegalArgumentException unknownFormat() {
    return new IllegalArgumentException("the message is in a format that this node does not know");
  }
}
