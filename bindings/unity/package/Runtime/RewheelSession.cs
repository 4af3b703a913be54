using System;
using UnityEngine;

namespace Rewheel.Unity
{
    /// <summary>A peer-to-peer match in a <see cref="RewheelWorld"/>: host one, or join one by its code.</summary>
    [RequireComponent(typeof(RewheelWorld)), DefaultExecutionOrder(100)]
    public sealed class RewheelSession : MonoBehaviour
    {
        [Tooltip("With no name, this peer is a spectator.")]
        public string PlayerName = "player";
        [Tooltip("How many players a host's first round waits for."), Range(1, 8)]
        public int Players = 2;
        [Tooltip("A relay for a host to meet at, such as relay.example:4748. Players at home need one.")]
        public string Relay = "";
        [Tooltip("Where a host listens: 0.0.0.0:4747 lets in its own network.")]
        public string Bind = "";

        /// <summary>What this peer's player asks for. Set it in <c>Update</c>.</summary>
        [NonSerialized] public RwInput Input;

        public event Action<RwNotice> Noticed;
        /// <summary>The session cannot go on, and has been closed.</summary>
        public event Action<string> Failed;

        /// <summary>For the lobby, chat and the host's powers. It is null outside a match.</summary>
        public Session Session { get; private set; }
        public RwSessionFrame Frame { get; private set; }

        private readonly RwInput[] inputs = new RwInput[1];
        private RwNotice[] notices = new RwNotice[64];
        private RewheelWorld world;

        /// <summary>Opens a match on the world's scenario, and gives the code for guests.</summary>
        public string Host()
        {
            Close();
            SessionOptions options = Options();
            options.Relay = Relay == "" ? null : Relay;
            options.Bind = Bind == "" ? null : Bind;
            using Scenario scenario = world.LoadBaked();
            Session = Session.Host(options, scenario, (uint)Players, world.Game);
            world.Stop();
            return Session.Code();
        }

        public void Join(string code)
        {
            Close();
            Session = Session.JoinCode(Options(), code.Trim(), world.Game);
            world.Stop();
        }

        /// <summary>Ends it at once. <c>Session.Leave</c> spares the others a wait.</summary>
        public void Close()
        {
            Session?.Dispose();
            Session = null;
        }

        private SessionOptions Options() =>
            new SessionOptions { Players = PlayerName == "" ? Array.Empty<string>() : new[] { PlayerName }, AutomaticDelay = true };

        private void Awake()
        {
            world = GetComponent<RewheelWorld>();
            // A peer that stops when its window loses the focus is soon declared gone.
            Application.runInBackground = true;
        }

        private void Update()
        {
            if (Session == null) return;
            inputs[0] = Input;
            Session current = Session;
            string failure = null;
            try
            {
                Frame = Session.Update(Time.realtimeSinceStartupAsDouble, inputs);
            }
            catch (RewheelException error) when (error.Status == RwStatus.Network)
            {
                Debug.LogWarning(error.Message, this);
                failure = error.Message;
            }
            foreach (RwNotice notice in Notices())
            {
                if (notice.Is("started")) world.Presenter.Reset();
                Noticed?.Invoke(notice);
                // A listener may have closed it, and with it the bytes of the notices.
                if (Session != current) return;
            }
            if (failure != null)
            {
                // The session is still open here, so that a listener can save its recording.
                Failed?.Invoke(failure);
                if (Session == current) Close();
                return;
            }
            if (Session.HasWorld) world.Show(Session.World, Frame.tick_fraction, Time.unscaledDeltaTime);
            if (Frame.phase == Native.RW_PHASE_LEFT) Close();
        }

        private void OnDestroy() => Close();

        private Span<RwNotice> Notices()
        {
            while (true)
            {
                try { return Session.Notices(notices); }
                catch (RewheelException error) when (error.Status == RwStatus.ShortBuffer) { notices = new RwNotice[2 * notices.Length]; }
            }
        }
    }
}
