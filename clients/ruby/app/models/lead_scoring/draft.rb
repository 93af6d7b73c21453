# frozen_string_literal: true

module LeadScoring
  # What would be sent for a lead as it is now.
  class Draft
    # Returns the id and the text of every message in a request's body.
    def self.words_in(body)
      body.dig('snapshot', 'conversations').flat_map do |chat|
        chat['messages'].map { [chat['id'], _1['id'], _1['content']] }
      end
    end

    def initialize(lead, captured_at: Time.current)
      @input = { captured_at: captured_at }.merge(lead.lead_scoring_input.to_h.symbolize_keys)
    end

    # This works also for a lead whose profile or chats cannot be sent.
    def identity
      ids = @input.slice(:account_id, :subject_ref)
      ids[:subject_ref] ||= Leadscore::Values.fields(@input[:lead_profile])['ems_lead_id']
      ids.to_h { |name, id| [name, Leadscore::Values.id(id, name.to_s)] }.select { |_, id| storable?(id) }
    end

    # Returns true if every message of an earlier body would still be sent, with the same text.
    def covers?(earlier) = (Draft.words_in(Leadscore::Request.new(earlier).to_h) - Draft.words_in(body)).empty?

    def captured_at = Time.iso8601(snapshot['captured_at'])

    # Returns when the lead last wrote, or nil.
    def lead_wrote_at
      own = snapshot['conversations'].flat_map { _1['messages'] }.select { _1['sender'] == 'lead' }
      [snapshot.dig('activity', 'last_lead_message_at'), *own.pluck('sent_at')].compact.max&.then { Time.iso8601(_1) }
    end

    # leadscore refuses a weight that is no number from 0 to 1, so such a one is never used.
    def ai_weight = (BigDecimal(body.dig('scoring_config', 'ai_weight').to_s, exception: false) || 0).clamp(0, 1)

    # Returns the body to send.
    def body_for(request_id:, refusals:, ask_ai:)
      config = refusals.apply_to(body['scoring_config'])
      config = config.merge('rule_weight' => 1, 'ai_weight' => 0) unless ask_ai
      JSON.generate(body.merge('request_id' => request_id, 'scoring_config' => config))
    end

    # Returns the body that would have been sent `age` after the lead's first message. The profile is today's.
    def at_age(age, born_at:)
      now = Time.current
      chats = @input[:conversations].to_a.index_with { Leadscore::Conversation.new(_1, now).messages }
      time = [(first_of(chats.values.flatten) || born_at || now) + age, now].min
      begun = chats.select { |_, messages| messages.any? { |message| message.sent_at <= time } }.keys
      Leadscore::Request.build(**@input.except(:activity), conversations: begun, captured_at: time).to_h
    end

    private

    def first_of(messages) = (messages.select(&:from_lead?).presence || messages).map(&:sent_at).min

    def storable?(id) = id.size <= 255 && id.exclude?("\0")

    def body = @body ||= Leadscore::Request.build(**@input).to_h

    def snapshot = body['snapshot']
  end
end
