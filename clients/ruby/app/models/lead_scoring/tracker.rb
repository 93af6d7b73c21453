# frozen_string_literal: true

module LeadScoring
  # What the engine remembers of one lead between requests, and the lock under which that lead's requests change.
  # It holds numbers and times, and none of the lead's words.
  #
  # `sequence` is that of the latest request, and `scored_sequence` that of the latest result. `ai_owed` says that the
  # AI has yet to answer for the latest change. `due_at` is the time of the next refresh or try, and `setbacks` counts
  # the tries in a row that failed or were degraded.
  class Tracker < Record
    # The first wait, its growth and its limit. An outage ends by itself, while a failure usually needs a person.
    BACKOFF = { degraded: [1.minute, 2, 6.hours], failed: [1.minute, 4, 1.day] }.freeze
    MEMORY = %w[account_id subject_ref ai_score ai_owed refusals lead_wrote_at changed_at due_at setbacks].freeze

    # Yields the lead's tracker, locked, in a transaction, and returns the block's value.
    def self.hold(lead_key)
      loop do
        id = where(lead_key).pick(:id) || create_or_find_by!(lead_key) { _1.checked_at = Time.current }.id
        # An update is a lock on every database. It finds no row if an erasure has just deleted the tracker.
        held, value = transaction { [true, yield(find(id))] if where(id: id).update_all(id: id) == 1 }
        return value if held
      end
    end

    def requests = Request.where(lead_key)

    def latest?(request) = request.sequence == sequence

    # Keeps what later requests need of a result.
    def remember(request, result, refusals)
      self.ai_owed = result['degraded'] if latest?(request)
      update!(scored_sequence: request.sequence, ai_score: result['ai_score'] || ai_score,
              refusals: (JSON.generate(refusals) if refusals.any?),
              lead_wrote_at: [lead_wrote_at, request.lead_wrote_at].compact.max)
    end

    # Returns the sequence of a request whose turn has come. That request takes the place of any planned one.
    def next_sequence(changed:, wants_ai:)
      update!(sequence: sequence + 1, due_at: nil, ai_owed: ai_owed || wants_ai,
              changed_at: changed ? Time.current : changed_at)
      sequence
    end

    # Starts the refresh, or the next try, that has come due.
    def start_due_request
      return unless due_at && due_at <= Time.current

      update!(due_at: nil)
      Request.create!(**lead_key, **identity, priority: 'bulk', automatic: true)
    end

    # Plans the next request after a result: another try if the AI did not answer, or else a refresh.
    #
    # @param matched_at [Time, nil] the time of the oldest message that a rule rests on. `refresh_at` does not foresee
    #   that it will grow too old to be sent.
    def plan_after(request, result, matched_at)
      return back_off(:degraded) if result['degraded']

      refresh_at = result['refresh_at']&.then { Time.iso8601(_1) }
      too_old_at = matched_at && (matched_at + Leadscore::Trimmer::MAX_AGE_SECONDS + 1.hour)
      due_at = [refresh_at, too_old_at].compact.min
      # A refresh comes while the last run is still kept, because only that run shows that the lead was not erased.
      update!(setbacks: 0, due_at: due_at && [due_at, request.captured_at + (LeadScoring.settings.retention * 0.9)].min)
    end

    # Jitter keeps the leads of one outage from all coming back together.
    def back_off(kind)
      first, growth, longest = BACKOFF.fetch(kind)
      wait = [first.to_i * (growth**[setbacks, 20].min), longest.to_i].min
      update!(setbacks: setbacks + 1, due_at: Time.current + (wait * rand(0.75..1.0)))
    end

    # Drops what earlier requests left here, unless a later one has had its turn.
    def forget
      return if requests.where.not(sequence: nil).exists?

      requests.where(automatic: true).each(&:erase)
      update!(self.class.column_defaults.slice(*MEMORY))
    end
  end
end
