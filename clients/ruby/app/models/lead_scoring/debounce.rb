# frozen_string_literal: true

module LeadScoring
  # Decides when a lead's waiting requests have their turn, and lets one of them stand for all.
  #
  # A change is scored at once unless another was, within the quiet period before it. Then it waits until the lead has
  # been quiet for that long, or until the oldest waiting change has waited the most that it may.
  class Debounce < Step
    # @param waited [Boolean] this job was scheduled for the request's turn, so a slow clock does not put it off again
    def call(waited:)
      wake_at = locked do
        next if request.sequence

        @waiting = request.siblings.waiting.map { _1 == request ? request : _1 }
        next postpone if due_at > Time.current && !(waited && chosen == request)

        take_turn
        nil
      end
      request.enqueue(true, wait_until: wake_at) if wake_at
    end

    private

    delegate :quiet_period, :max_wait, to: 'LeadScoring.settings', private: true

    def chosen = @waiting.max_by { [_1.live? ? 1 : 0, _1.automatic ? 0 : 1, _1.id] }

    def changes = @waiting.select { _1.live? && !_1.automatic }

    def due_at
      first, last = changes.map(&:created_at).minmax
      return Time.current unless first && tracker.changed_at && first < tracker.changed_at + quiet_period

      [last + quiet_period, first + max_wait].min
    end

    # Returns the time to wake at. Only the chosen request needs a job then, since it takes the others with it.
    def postpone
      request.expect_job_at(due_at)
      due_at if chosen == request
    end

    def take_turn
      @waiting.each { _1.assign_attributes(tracker.identity.merge(_1.identity)) }
      chosen.update!(sequence: tracker.next_sequence(changed: changes.any?, wants_ai: !@waiting.all?(&:automatic)))
      (@waiting - [chosen]).each { _1.resolve('superseded') }
    end
  end
end
