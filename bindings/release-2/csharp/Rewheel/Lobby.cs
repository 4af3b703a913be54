#nullable enable
using System;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A player at this peer.</summary>
    public sealed class PlayerOptions
    {
        public string Name = "player";
        /// <summary>The car to drive, and the seat or slot to take if it is free.</summary>
        public ushort? Model, Slot;
        /// <summary>The game's own bytes, such as a team; at most 256.</summary>
        public byte[] Data = Array.Empty<byte>();
    }

    /// <summary>How a scenario is played as a round. The C header describes each field.</summary>
    public sealed class RoundOptions
    {
        public uint Players, Authority, RoundsAfter, IdleLimitMs, RetireAfterMs;
        public string? Description;
        public ulong Seed;
        public bool DrawsSeed;
    }

    public unsafe partial struct RwNotice
    {
        /// <summary>Whether it is of a kind, such as "chat". This allocates nothing.</summary>
        public bool Is(string name)
        {
            fixed (byte* text = kind) return IsNamed(text, name);
        }

        /// <summary>The key of the peer that it is about.</summary>
        public string Peer
        {
            get { fixed (byte* text = peer) return Marshal.PtrToStringUTF8((IntPtr)text)!; }
        }

        /// <summary>A message's bytes, or its text in UTF-8. They last until the session's next update.</summary>
        public ReadOnlySpan<byte> Bytes => new ReadOnlySpan<byte>(bytes, (int)length);

        public string Text => System.Text.Encoding.UTF8.GetString(Bytes);
    }

    public sealed unsafe partial class Session
    {
        /// <summary>What happened to the match in the last update.</summary>
        public Span<RwNotice> Notices(Span<RwNotice> room)
        {
            nuint count;
            fixed (RwNotice* first = room) return Filled(rw_session_notices(Own, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        /// <summary>All fields of one of those.</summary>
        public string NoticeJson(int index)
        {
            RwBuffer* made = null;
            return Text(rw_session_notice_json(Own, (nuint)index, &made), &made);
        }

        /// <summary>What a friend types to join.</summary>
        public string Code()
        {
            RwBuffer* made = null;
            return Text(rw_session_code(Own, &made), &made);
        }

        /// <summary>The secret to keep for <see cref="SessionOptions.Identity"/>.</summary>
        public byte[] Identity()
        {
            RwBuffer* made = null;
            return Bytes(rw_session_identity(Own, &made), &made);
        }

        /// <summary>Changes who plays at this peer in the next round. With nobody, it watches.</summary>
        public void SetPlayers(params PlayerOptions[] players)
        {
            var given = new RwPlayer[players.Length];
            var pins = new System.Collections.Generic.List<GCHandle>();
            byte* Pin(byte[]? bytes)
            {
                pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
                return (byte*)pins[pins.Count - 1].AddrOfPinnedObject();
            }
            try
            {
                for (int at = 0; at < players.Length; at++)
                {
                    PlayerOptions it = players[at];
                    given[at] = new RwPlayer { name = Pin(Utf8(it.Name)), data = Pin(it.Data), data_length = (nuint)it.Data.Length };
                    (given[at].model, given[at].slot) = (it.Model ?? -1, it.Slot ?? -1);
                }
                fixed (RwPlayer* first = given) Check(rw_session_set_players(Own, Sized(first), (nuint)given.Length));
            }
            finally
            {
                pins.ForEach(pin => pin.Free());
            }
        }

        /// <summary>As the host, picks what the rounds from now on are played on.</summary>
        public void SetRound(Scenario scenario, RoundOptions round)
        {
            fixed (byte* description = Utf8(round.Description))
            {
                var given = new RwRound
                {
                    players = round.Players, description = description, seed = round.Seed, draws_seed = round.DrawsSeed ? 1u : 0u,
                    authority = round.Authority, rounds_after = round.RoundsAfter, idle_limit_ms = round.IdleLimitMs, retire_after_ms = round.RetireAfterMs,
                };
                RwScenario* level = Scenario.Of(scenario);
                Leave(rw_session_set_round((RwSession*)Enter(), level, Sized(&given)));
            }
        }

        /// <summary>To every peer, this one included.</summary>
        public void Chat(string line)
        {
            fixed (byte* text = Utf8(line)) Check(rw_session_chat(Own, text));
        }

        /// <summary>It reaches peers at different ticks, so it must not change the simulation.</summary>
        public void SendMessage(ReadOnlySpan<byte> message)
        {
            fixed (byte* bytes = message) Check(rw_session_send_message(Own, bytes, (nuint)message.Length));
        }

        /// <summary>As the host, sets the game's own data for the rounds from now on.</summary>
        public void SetMatchData(ReadOnlySpan<byte> data)
        {
            fixed (byte* bytes = data) Check(rw_session_set_match_data(Own, bytes, (nuint)data.Length));
        }

        /// <summary>As the host, puts out the peer with a key of the lobby.</summary>
        public void Remove(string peer)
        {
            fixed (byte* key = Utf8(peer)) Check(rw_session_remove(Own, key));
        }

        /// <summary>Keeps its content, so that this peer need not fetch it.</summary>
        public void Preload(Scenario scenario) => Check(rw_session_preload(Own, Scenario.Of(scenario)));

        /// <summary>With null it follows the round trip.</summary>
        public void SetInputDelay(uint? ticks) => Check(rw_session_set_input_delay(Own, (int?)ticks ?? -1));

        public void StartNow() => Check(rw_session_start_now(Own));

        public void SetPaused(bool paused) => Check(rw_session_set_paused(Own, paused ? 1u : 0u));

        public void EndRound() => Check(rw_session_end_round(Own));
    }
}
