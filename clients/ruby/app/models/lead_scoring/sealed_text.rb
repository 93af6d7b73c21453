# frozen_string_literal: true

module LeadScoring
  # The type of a request's body. It is stored encrypted, so that no SQL log or database error shows a customer's chat.
  class SealedText < ActiveModel::Type::Value
    CIPHER = 'aes-256-gcm'

    def serialize(text) = text && encryptor.encrypt_and_sign(text)

    # Returns nil for text that an earlier `secret_key_base` sealed. The first release stored plain JSON.
    def deserialize(stored)
      return stored if stored.nil? || stored.start_with?('{')

      encryptor.decrypt_and_verify(stored).force_encoding(Encoding::UTF_8)
    rescue ActiveSupport::MessageEncryptor::InvalidMessage
      nil
    end

    private

    def encryptor
      key = Rails.application.key_generator.generate_key('lead_scoring',
                                                         ActiveSupport::MessageEncryptor.key_len(CIPHER))
      ActiveSupport::MessageEncryptor.new(key, cipher: CIPHER,
                                               serializer: ActiveSupport::MessageEncryptor::NullSerializer)
    end
  end
end
