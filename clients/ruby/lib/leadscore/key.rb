# frozen_string_literal: true

module Leadscore
  # A signing secret. Only terminal events need its `id`. The previous key of a rotation ends at the Time `expires_at`.
  class Key
    attr_reader :id, :expires_at

    def initialize(secret: nil, id: nil, expires_at: nil)
      @secret = Secret.new(secret)
      @id = id
      @expires_at = expires_at
    end

    def secret = @secret.reveal

    def to_s = "#<Leadscore::Key #{id}>"
    alias inspect to_s
  end
end
